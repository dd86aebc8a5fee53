#include "vidette/catalog.hpp"

#include <thread>
#include <utility>

#include "media/parts.hpp"
#include "recording/event_store.hpp"
#include "recording/record_store.hpp"
#include "recording/storage.hpp"
#include "util/fail.hpp"
#include "util/retry.hpp"

namespace vidette {
namespace {

StorageOptions checked(const StorageOptions& options) {
  constexpr std::uint64_t kLeastQuota = 8 << 20;
  if (options.folder.empty()) fail<UsageError>("recordings need a folder");
  if (!(options.segmentSeconds >= 1 && options.segmentSeconds <= 3600))
    fail<UsageError>("a segment is to last ", options.segmentSeconds,
                     " s; expected from 1 s to an hour");
  if (!(options.retentionSeconds >= 0 && options.retentionSeconds <= 1e9))
    fail<UsageError>("the retention is ", options.retentionSeconds,
                     " s; expected from 0 to 30 years");
  if (options.quotaBytes != 0 && options.quotaBytes < kLeastQuota)
    fail<UsageError>("the quota is ", options.quotaBytes, " bytes; expected at least 8 MiB");
  libavPart();
  return options;
}

std::vector<Database::Value> viewsOf(const std::vector<SqlValue>& values) {
  std::vector<Database::Value> views;
  for (const SqlValue& value : values)
    views.push_back(std::visit([](const auto& held) { return Database::Value(held); }, value));
  return views;
}

SqlValue copyOf(const Database::Value& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return std::string(*text);
  if (const auto* blob = std::get_if<Database::Blob>(&value))
    return std::vector(blob->begin(), blob->end());
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return *integer;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return {};
}

}  // namespace

class Catalog::Impl {
 public:
  /// Without `notify` it only reads.
  Impl(const StorageOptions& options, const Notify& notify)
      : file(options.folder, notify), storage(options, file, notify), records(file) {
    if (notify) tender_ = std::jthread(std::bind_front(&Impl::tend, this));
  }

  CatalogFile file;
  Storage storage;
  RecordStore records;

 private:
  void tend(const std::stop_token& stop) {
    std::string lastProblem;
    for (bool more = true; more;) {
      more = sleepFor(stop, std::chrono::milliseconds(800));
      try {
        forgetAnalyses(storage.tend());
        records.flush(!more);
        lastProblem.clear();
      } catch (const std::exception& error) {
        if (std::exchange(lastProblem, error.what()) != error.what()) storage.notify(lastProblem);
      }
    }
  }

  void forgetAnalyses(std::int64_t beforeNs) {
    // With no video left to delete, they alone are over the quota.
    const std::uint64_t quota = storage.options().quotaBytes;
    const bool crowded = quota > 0 && storage.status().usedBytes > quota;
    const std::vector<Database::Value> values{crowded ? INT64_MAX : beforeNs,
                                              std::int64_t{crowded ? 100 : 2000}};
    file.write()->run(
        "DELETE FROM events WHERE id IN "
        "(SELECT id FROM events WHERE utc_ns < ? ORDER BY utc_ns LIMIT ?)",
        values);
    file.write()->run(
        "DELETE FROM records WHERE rowid IN "
        "(SELECT rowid FROM records WHERE start_ns < ?1 AND end_ns < ?1 ORDER BY start_ns LIMIT "
        "?2)",
        values);
  }

  std::jthread tender_;
};

Catalog::Catalog(const StorageOptions& options, std::function<void(const std::string&)> notify)
    : impl_(std::make_unique<Impl>(
          checked(options), notify ? std::move(notify) : [](const std::string& /*text*/) {})) {}

Catalog::Catalog(const std::string& folder)
    : impl_(std::make_unique<Impl>(StorageOptions{folder}, nullptr)) {}

Catalog::~Catalog() = default;

Storage& storageOf(const Catalog& catalog) {
  return catalog.impl_->storage;
}

StorageStatus Catalog::status() const {
  return impl_->storage.status();
}

std::vector<std::string> Catalog::cameras() const {
  std::vector<std::string> cameras;
  impl_->file.read()->run("SELECT DISTINCT camera FROM segments", {},
                          [&](const Database::Row& row) { cameras.push_back(row.text(0)); });
  return cameras;
}

std::vector<Segment> Catalog::segments(const std::string& camera, TimeSpan span) const {
  return impl_->storage.segments(camera, span);
}

void Catalog::addRecord(const Scene& scene) {
  if (!impl_->file.writes()) fail<UsageError>("the catalog was opened only for reading");
  impl_->records.add(scene);
}

std::vector<std::string> Catalog::records(const std::string& camera, TimeSpan span) const {
  return impl_->records.find(camera, span);
}

std::int64_t Catalog::addEvent(const StoredEvent& event, const std::string& thumbnail) {
  return insertEvent(*impl_->file.write(), event, thumbnail);
}

std::vector<StoredEvent> Catalog::events(const EventQuery& query) const {
  return findEvents(*impl_->file.read(), query);
}

std::vector<StoredEvent> Catalog::eventsById(const std::vector<std::int64_t>& ids) const {
  return eventsWithIds(*impl_->file.read(), ids);
}

std::vector<StoredEvent> Catalog::eventKinds() const {
  return kindsOfEvents(*impl_->file.read());
}

std::string Catalog::thumbnail(std::int64_t eventId) const {
  std::string bytes;
  impl_->file.read()->run("SELECT bytes FROM thumbnails WHERE event = ?", {eventId},
                          [&](const Database::Row& row) { bytes = row.text(0); });
  return bytes;
}

void Catalog::extend(const std::string& name, const std::vector<std::string>& migrations) {
  impl_->file.migrate("application:" + name, migrations);
}

void Catalog::execute(const std::string& sql, const std::vector<SqlValue>& values) {
  impl_->file.write()->run(sql.c_str(), viewsOf(values));
}

void Catalog::query(const std::string& sql, const std::vector<SqlValue>& values,
                    const std::function<void(const std::vector<SqlValue>&)>& visit) const {
  std::vector<SqlValue> copies;
  impl_->file.readApart()->run(sql.c_str(), viewsOf(values), [&](const Database::Row& row) {
    copies.clear();
    for (const Database::Value& value : row.values()) copies.push_back(copyOf(value));
    visit(copies);
  });
}

}  // namespace vidette

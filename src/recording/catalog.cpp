#include "vidette/catalog.hpp"

#include <algorithm>
#include <utility>

#include "media/parts.hpp"
#include "recording/archive.hpp"
#include "recording/event_store.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

StorageOptions checked(const StorageOptions& options) {
  constexpr std::uint64_t kLeastQuota = 8 << 20;
  if (options.folder.empty()) fail<UsageError>("recordings need a folder");
  if (!(options.segmentSeconds >= 1 && options.segmentSeconds <= 3600))
    fail<UsageError>("the segment length is ", options.segmentSeconds,
                     " s; expected from 1 s to an hour");
  if (!(options.retentionSeconds >= 0 && options.retentionSeconds <= 1e9))
    fail<UsageError>("the retention is ", options.retentionSeconds,
                     " s; expected from 0 to 30 years");
  if (const double longer = options.eventRetentionSeconds;
      longer != 0 &&
      !(options.retentionSeconds > 0 && longer >= options.retentionSeconds && longer <= 1e9))
    fail<UsageError>(
        "the retention for events is ", longer,
        " s; expected from the general retention, which must also be set, to 30 years");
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

/// What `use` gives for a connection that reads.
template <typename Use>
auto readFrom(CatalogFile& file, const Use& use) {
  std::invoke_result_t<Use, Database&> result{};
  file.read([&](Database& database) { result = use(database); });
  return result;
}

}  // namespace

Catalog::Catalog(const StorageOptions& options, std::function<void(const std::string&)> notify)
    : archive_(std::make_unique<Archive>(
          checked(options), notify ? std::move(notify) : [](const std::string& /*text*/) {})) {}

Catalog::Catalog(const std::string& folder)
    : archive_(std::make_unique<Archive>(StorageOptions{folder}, nullptr)) {}

Catalog::~Catalog() = default;

Archive& archiveOf(const Catalog& catalog) {
  return *catalog.archive_;
}

StorageStatus Catalog::status() const {
  if (archive_->writes()) return archive_->storage().status();
  const std::int64_t used = readFrom(archive_->file, [](Database& database) {
    return database.integer("SELECT sum(bytes) FROM segments");
  });
  std::error_code unknown;
  const std::uintmax_t available = std::filesystem::space(archive_->folder, unknown).available;
  return {static_cast<std::uint64_t>(used), unknown ? 0 : available};
}

std::vector<std::string> Catalog::cameras() const {
  if (archive_->writes()) return archive_->storage().cameras();
  std::vector<std::string> cameras;
  archive_->file.read([&](Database& database) {
    database.run("SELECT DISTINCT camera FROM segments", {},
                 [&](const Database::Row& row) { cameras.push_back(row.text(0)); });
  });
  return cameras;
}

std::vector<Segment> Catalog::segments(const std::string& camera, TimeSpan span) const {
  std::vector<Segment> found = archive_->segments(camera, span);
  std::ranges::stable_sort(found, {}, [](const Segment& own) { return own.span.startNs; });
  return found;
}

std::int64_t Catalog::protect(const ProtectedSpan& span) {
  constexpr std::size_t kMost = 1000;
  if (span.span.endNs <= span.span.startNs)
    fail<UsageError>("a span of time must end after it starts");
  for (const std::string& text : {span.camera, span.note}) {
    if (text.size() > kMost || validUtf8(text) != text)
      fail<UsageError>("a protected span's camera and note must be text of at most ", kMost,
                       " bytes");
  }
  std::int64_t id = 0;
  archive_->storage().changeProtections([&](std::vector<ProtectedSpan>& spans) {
    if (spans.size() >= kMost) fail<UsageError>("there can be at most ", kMost, " protected spans");
    for (const ProtectedSpan& other : spans) id = std::max(id, other.id);
    spans.emplace_back(span).id = ++id;
  });
  return id;
}

bool Catalog::unprotect(std::int64_t id) {
  bool found = false;
  archive_->storage().changeProtections([&](std::vector<ProtectedSpan>& spans) {
    found = std::erase_if(spans, [&](const ProtectedSpan& own) { return own.id == id; }) > 0;
  });
  return found;
}

std::vector<ProtectedSpan> Catalog::protectedSpans() const {
  return archive_->writes() ? archive_->storage().protections() : archive_->disk.readProtections();
}

void Catalog::addRecord(const Scene& scene) {
  if (!archive_->writes()) fail<UsageError>("the catalog was opened only for reading");
  archive_->records.add(scene);
}

std::vector<std::string> Catalog::records(const std::string& camera, TimeSpan span) const {
  return archive_->records.find(camera, span);
}

std::int64_t Catalog::addEvent(const StoredEvent& event, const std::string& thumbnail) {
  const std::int64_t archiveNs = archive_->storage().archiveNs();
  std::int64_t id = 0;
  archive_->file.write(
      [&](Database& database) { id = insertEvent(database, event, thumbnail, archiveNs); });
  return id;
}

std::vector<StoredEvent> Catalog::events(const EventQuery& query) const {
  return readFrom(archive_->file, [&](Database& database) { return findEvents(database, query); });
}

std::vector<StoredEvent> Catalog::eventsById(const std::vector<std::int64_t>& ids) const {
  return readFrom(archive_->file, [&](Database& database) { return eventsWithIds(database, ids); });
}

std::vector<StoredEvent> Catalog::eventKinds() const {
  return readFrom(archive_->file, &kindsOfEvents);
}

std::string Catalog::thumbnail(std::int64_t eventId) const {
  std::string bytes;
  archive_->file.read([&](Database& database) {
    database.run("SELECT bytes FROM thumbnails WHERE event = ?", {eventId},
                 [&](const Database::Row& row) { bytes = row.text(0); });
  });
  return bytes;
}

void Catalog::extend(const std::string& name, const std::vector<std::string>& migrations) {
  archive_->file.extend("application:" + name, migrations);
}

void Catalog::execute(const std::string& sql, const std::vector<SqlValue>& values) {
  archive_->file.write([&](Database& database) { database.run(sql.c_str(), viewsOf(values)); });
}

void Catalog::query(const std::string& sql, const std::vector<SqlValue>& values,
                    const std::function<void(const std::vector<SqlValue>&)>& visit) const {
  std::vector<SqlValue> copies;
  archive_->file.readApart([&](Database& database) {
    database.run(sql.c_str(), viewsOf(values), [&](const Database::Row& row) {
      copies.clear();
      for (const Database::Value& value : row.values()) copies.push_back(copyOf(value));
      visit(copies);
    });
  });
}

}  // namespace vidette

#include "recording/storage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/timeline.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

/// CAMERA/DAY/FILE, without following links.
std::vector<fs::path> namesBelow(const fs::path& folder) {
  std::vector<fs::path> names;
  std::error_code error;
  for (auto entry =
           fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
       entry != fs::end(entry); entry.increment(error)) {
    if (entry.depth() < 2) continue;
    entry.disable_recursion_pending();
    if (entry->path().native().ends_with("Z.mkv"))
      names.push_back(entry->path().lexically_relative(folder));
  }
  return names;
}

}  // namespace

Storage::Storage(StorageOptions options, CatalogFile& file, Notify notify)
    : options_(std::move(options)), file_(file), notify_(std::move(notify)) {
  segmentBytes_ = file_.read()->integer("SELECT sum(bytes) FROM segments");
  if (!file_.writes()) return;
  for (const Entry& entry : entries("1", {})) verify(entry);
  adoptStrays();
  catalogBytes_ = file_.compact();
}

std::vector<Storage::Entry> Storage::entries(const std::string& condition,
                                             const std::vector<Database::Value>& values) {
  std::vector<Entry> found;
  file_.write()->run(
      ("SELECT id, path, end_ns, bytes, active FROM segments WHERE " + condition).c_str(), values,
      [&](const Database::Row& row) {
        found.push_back(
            {row.integer(0), row.text(1), row.integer(2), row.integer(3), row.integer(4) != 0});
      });
  return found;
}

std::int64_t Storage::insert(const SegmentFacts& facts, bool active) {
  return file_.write()->integer("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
                                {facts.camera, facts.name().native(), facts.span.startNs,
                                 facts.span.endNs, facts.bytes, std::int64_t{active ? 1 : 0}});
}

void Storage::forget(const Entry& entry) {
  file_.write()->run("DELETE FROM segments WHERE id = ?", {entry.id});
  segmentBytes_ -= entry.bytes;
}

void Storage::verify(const Entry& entry) {
  const fs::path folder = options_.folder;
  std::error_code absent;
  if (!entry.active && std::cmp_equal(fs::file_size(folder / entry.name, absent), entry.bytes))
    return;
  const std::optional<SegmentFacts> facts = inspectSegment(folder, entry.name, true);
  if (!facts) return forget(entry);
  segmentBytes_ += facts->bytes - entry.bytes;
  update(entry.id, *facts, false);
}

void Storage::adoptStrays() {
  const fs::path folder = options_.folder;
  std::vector<SegmentFacts> strays;
  for (const fs::path& name : namesBelow(folder)) {
    if (!entries("path = ?", {name.native()}).empty()) continue;
    if (const std::optional<SegmentFacts> facts = inspectSegment(folder, name, true))
      strays.push_back(*facts);
  }
  std::ranges::sort(strays, {}, [](const SegmentFacts& facts) { return facts.span.startNs; });
  for (const SegmentFacts& facts : strays) {
    insert(facts, false);
    segmentBytes_ += facts.bytes;
  }
  if (!strays.empty())
    notify_(concat("entered ", strays.size(), " segments that the catalog lacked"));
}

StorageStatus Storage::status() const {
  std::error_code unknown;
  const std::uintmax_t available = fs::space(options_.folder, unknown).available;
  return {static_cast<std::uint64_t>(segmentBytes_ + catalogBytes_), unknown ? 0 : available};
}

std::vector<Segment> Storage::segments(const std::string& camera, TimeSpan span) const {
  std::vector<Segment> found;
  std::unique_lock lock(mutex_);
  const auto recent = recent_;
  lock.unlock();
  // The rows of open segments lag a little.
  file_.read()->run(
      "SELECT id, path, start_ns, end_ns, bytes, active FROM segments "
      "WHERE camera = ? AND end_ns > ? AND start_ns < ? ORDER BY +start_ns",
      {camera, std::max<std::int64_t>(span.startNs, 0) - Timeline::kJumpNs, span.endNs},
      [&](const Database::Row& row) {
        Segment segment{fs::path(options_.folder) / row.text(1),
                        {row.integer(2), row.integer(3)},
                        static_cast<std::uint64_t>(row.integer(4)),
                        row.integer(5) != 0};
        if (const auto known = recent.find(row.integer(0)); known != recent.end()) {
          segment.span = known->second.first.span;
          segment.bytes = known->second.first.bytes;
          segment.active = known->second.second;
        }
        if (segment.span.endNs > span.startNs) found.push_back(std::move(segment));
      });
  return found;
}

std::string Storage::obstacleTo(std::int64_t bytes) const {
  const StorageStatus now = status();
  if (options_.quotaBytes > 0 && now.usedBytes + bytes > options_.quotaBytes)
    return "the quota is used up";
  // The catalog needs a little room even to delete.
  constexpr std::uint64_t kLeastReserve = 2 << 20;
  if (now.freeBytes < std::max(options_.reserveBytes, kLeastReserve) + bytes)
    return "the disk is full, down to its reserve";
  return "";
}

void Storage::admit(std::int64_t bytes) {
  const std::scoped_lock lock(deleting_);
  for (std::string obstacle; !(obstacle = obstacleTo(bytes)).empty();) {
    if (!removeOldest())
      fail(obstacle, ", and no recording in ", options_.folder, " can be deleted");
  }
  segmentBytes_ += bytes;
}

bool Storage::remove(const Entry& entry) {
  const fs::path path = fs::path(options_.folder) / entry.name;
  const std::optional<OpenFile> file = OpenFile::toRead(path);
  if (file && !file->tryLock(OpenFile::Lock::Alone)) return false;
  // What someone has put in its place is not ours to delete.
  std::error_code error;
  if (file && inspectSegment(options_.folder, entry.name, false) && !fs::remove(path, error) &&
      error)
    return false;
  fs::remove(path.parent_path(), error);  // Only if it is empty.
  logInfo(Topic::Recording, "deleted ", entry.name);
  forget(entry);
  deletedUntilNs_ = std::max<std::int64_t>(deletedUntilNs_, entry.endNs);
  return true;
}

// By id, since a clock that was set back makes new recordings look old.
bool Storage::removeOldest() {
  for (std::int64_t after = 0;;) {
    const std::vector<Entry> oldest =
        entries("id > ? AND NOT active ORDER BY id LIMIT 16", {after});
    if (oldest.empty()) return false;
    if (std::ranges::any_of(oldest, std::bind_front(&Storage::remove, this))) return true;
    after = oldest.back().id;
  }
}

std::int64_t Storage::largestSegment() const {
  const StorageStatus now = status();
  std::uint64_t room =
      now.usedBytes + now.freeBytes - std::min(options_.reserveBytes, now.freeBytes);
  if (options_.quotaBytes > 0) room = std::min(room, options_.quotaBytes);
  const std::scoped_lock lock(mutex_);
  return static_cast<std::int64_t>(room / (4 * std::max<std::size_t>(recent_.size(), 1)));
}

std::int64_t Storage::open(const SegmentFacts& facts) {
  const std::int64_t id = insert(facts, true);
  update(id, facts, true);
  return id;
}

void Storage::update(std::int64_t id, const SegmentFacts& facts, bool active) {
  {
    const std::scoped_lock lock(mutex_);
    recent_[id] = {facts, active};
  }
  if (active) return;
  try {
    writeUpdates();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): tend() tries again, and reports.
  }
}

void Storage::writeUpdates() {
  const CatalogFile::Access database = file_.write();
  std::unique_lock lock(mutex_);
  const auto recent = recent_;
  lock.unlock();
  database->transact([&] {
    for (const auto& [id, state] : recent)
      database->run(
          "UPDATE segments SET end_ns = ?, bytes = ?, active = ? WHERE id = ?",
          {state.first.span.endNs, state.first.bytes, std::int64_t{state.second ? 1 : 0}, id});
  });
  lock.lock();
  for (const auto& [id, state] : recent) {
    if (!state.second) recent_.erase(id);
  }
}

std::int64_t Storage::tend() {
  const std::int64_t expiredNs =
      options_.retentionSeconds > 0
          ? utcNowNs() - std::llround(options_.retentionSeconds * kSecondNs)
          : 0;
  // A few at a time, so that no recorder waits long.
  for (const Entry& entry :
       entries("start_ns < ?1 AND end_ns < ?1 AND NOT active LIMIT 64", {expiredNs})) {
    const std::scoped_lock lock(deleting_);
    if (!entries("id = ?", {entry.id}).empty()) remove(entry);
  }
  {
    const std::scoped_lock lock(deleting_);
    const std::vector<Entry> some =
        entries("id > ? AND NOT active ORDER BY id LIMIT 64", {verifiedId_});
    for (const Entry& entry : some) verify(entry);
    verifiedId_ = some.empty() ? 0 : some.back().id;
    while (!obstacleTo(0).empty() && removeOldest()) {
    }
  }
  writeUpdates();
  catalogBytes_ = file_.compact();
  const std::int64_t oldestNs = file_.write()->integer("SELECT min(start_ns) FROM segments");
  return std::min(std::max<std::int64_t>(expiredNs, deletedUntilNs_),
                  oldestNs > 0 ? oldestNs : INT64_MAX);
}

}  // namespace vidette

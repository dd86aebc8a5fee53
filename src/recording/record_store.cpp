#include "recording/record_store.hpp"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/timeline.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

constexpr std::int64_t kLongestRunNs = 5 * kSecondNs;
constexpr std::size_t kMaxWaitingBytes = 32 << 20;

std::vector<std::uint8_t> deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<std::uint8_t> bytes(size);
  compress(bytes.data(), &size, Database::blobOf(text).data(), text.size());
  bytes.resize(size);
  return bytes;
}

std::string inflated(const std::string& bytes, std::size_t length) {
  std::string text(std::min(length, 2 * kMaxWaitingBytes), '\0');
  uLongf size = text.size();
  const int status = uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
                                Database::blobOf(bytes).data(), bytes.size());
  return status == Z_OK ? text : "";
}

}  // namespace

void RecordStore::add(const Scene& scene) {
  if (!scene.utcNs) fail<UsageError>("only the records of live sources can be catalogued");
  if (!scene.inferred) return;
  const std::int64_t timeNs = *scene.utcNs;
  const bool found =
      !scene.objects.empty() || !scene.classifications.empty() || !scene.text.empty();
  const std::string line = concat(timeNs, " ", toJson(scene), "\n");
  const std::scoped_lock lock(mutex_);
  if ((!std::exchange(foundSomething_[scene.source], found) && !found) ||
      waitingBytes_ > kMaxWaitingBytes)
    return;
  auto run = std::ranges::find_if(waiting_, [&](const Run& own) {
    return own.camera == scene.source && timeNs >= own.span.startNs &&
           timeNs < own.span.startNs + kLongestRunNs;
  });
  if (run == waiting_.end())
    run = waiting_.insert(run, {scene.source, {timeNs, timeNs}, steadyNowNs()});
  run->span.endNs = std::max(run->span.endNs, timeNs + 1);
  run->lines += line;
  waitingBytes_ += line.size();
}

void RecordStore::flush(bool all, std::int64_t archiveNs) {
  std::vector<Run> due;
  {
    const std::scoped_lock lock(mutex_);
    const std::int64_t nowNs = steadyNowNs();
    for (Run& run : std::exchange(waiting_, {}))
      (all || nowNs - run.begunNs >= kSecondNs ? due : waiting_).push_back(std::move(run));
    for (const Run& run : due) waitingBytes_ -= run.lines.size();
  }
  if (due.empty()) return;
  file_.write([&](Database& database) {
    database.transact([&] {
      for (const Run& run : due)
        database.run("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)",
                     {run.camera, run.span.startNs, run.span.endNs,
                      std::int64_t{std::ssize(run.lines)}, deflated(run.lines), archiveNs});
    });
  });
}

std::vector<std::string> RecordStore::find(const std::string& camera, TimeSpan span) const {
  if (span.startNs < 0 || span.endNs < span.startNs || span.endNs - span.startNs > 3600 * kSecondNs)
    fail<UsageError>("records are read for at most an hour at a time");
  std::multimap<std::int64_t, std::string> found;
  const auto take = [&](const std::string& lines) {
    for (const std::string_view line : split(lines, '\n')) {
      std::int64_t timeNs = -1;
      std::from_chars(line.data(), line.data() + line.size(), timeNs);
      if (timeNs >= span.startNs && timeNs < span.endNs)
        found.emplace(timeNs, line.substr(line.find(' ') + 1));
    }
  };
  file_.read([&](Database& database) {
    found.clear();
    database.run(
        "SELECT deflated, bytes FROM records WHERE start_ns > ? AND start_ns < ? AND camera = ?",
        {span.startNs - kLongestRunNs, span.endNs, camera},
        [&](const Database::Row& row) { take(inflated(row.text(0), row.integer(1))); });
  });
  {
    const std::scoped_lock lock(mutex_);
    for (const Run& run : waiting_) {
      if (run.camera == camera) take(run.lines);
    }
  }
  std::vector<std::string> records;
  for (auto& [timeNs, record] : found) records.push_back(std::move(record));
  return records;
}

}  // namespace vidette

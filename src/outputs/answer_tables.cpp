#include "outputs/answer_tables.hpp"

#include <cmath>
#include <utility>

#include "core/objects.hpp"
#include "core/timeline.hpp"
#include "outputs/tables.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

std::string numberCell(const std::optional<std::uint64_t>& number) {
  return number ? std::to_string(*number) : "";
}

}  // namespace

std::string secondsCell(std::int64_t nanoseconds) {
  return formatFixed(static_cast<double>(nanoseconds) / kSecondNs, 3);
}

std::string timeCell(const StartTime& start, std::int64_t nanoseconds) {
  return start ? start->after(nanoseconds) : "";
}

StartTime startOf(const Scene& scene, const StartTime& given) {
  return scene.utcNs ? WallTime::utc(*scene.utcNs - scene.ptsNs.value_or(0)) : given;
}

std::string eventRows(const Scene& scene, const StartTime& given) {
  const StartTime start = startOf(scene, given);
  std::string rows;
  for (const Event& event : scene.events) {
    // A sound is dated by its start. The rest happen at the end of what led up to them.
    const std::int64_t timeNs = scene.durationNs ? event.startNs : event.endNs;
    rows += join(
        {csvCell(scene.source), event.id, secondsCell(timeNs), timeCell(start, timeNs),
         secondsCell(event.endNs - event.startNs), event.type, csvCell(event.name), event.direction,
         numberCell(event.trackingId), csvCell(event.label), formatFixed(event.confidence, 4),
         numberCell(event.count), csvCell(event.snapshot) + "\n"},
        ",");
  }
  return rows;
}

CountTable::CountTable(std::vector<Zone> lines, double everySeconds,
                       const std::vector<std::string>& labels)
    : lines_(std::move(lines)), everyNs_(std::llround(everySeconds * kSecondNs)) {
  for (const std::string& label : labels) classIds_.emplace(label, -1);
}

std::int64_t CountTable::periodOf(std::int64_t nanoseconds) const {
  return everyNs_ > 0 ? std::max<std::int64_t>(nanoseconds, 0) / everyNs_ : 0;
}

std::string CountTable::add(const Scene& scene, const StartTime& start) {
  const std::int64_t before = periodOf(lastNs_);
  count(scene);
  const std::int64_t now = periodOf(lastNs_);
  return now > before ? rowsBefore(now, series(false), start) : "";
}

std::string CountTable::finish(const StartTime& start) {
  return rowsBefore(periodOf(lastNs_) + 1, series(true), start);
}

void CountTable::count(const Scene& scene) {
  source_ = scene.source;
  const std::int64_t nowNs = scene.ptsNs.value_or(lastNs_);
  if (nowNs > lastNs_) endNs_ = nowNs + std::min(nowNs - lastNs_, kSecondNs);
  lastNs_ = std::max(lastNs_, nowNs);
  for (const Object& object : scene.objects) {
    if (object.trackingId) classIds_[object.label] = object.classId;
  }
  for (const Event& event : scene.events) {
    if (event.type == "crossing")
      ++counts_[{open_ ? 0 : periodOf(lastNs_), event.name, event.direction, event.label}];
  }
}

std::string CountTable::addLive(const Scene& scene) {
  const std::int64_t nowNs = scene.ptsNs.value_or(lastNs_);
  const std::int64_t utcNs = scene.utcNs.value_or(0);
  const std::int64_t index = periodOf(utcNs);
  std::string rows;
  // Frames jitter back over a border. A clock that is set goes further.
  if (open_ && (index > open_->index || index < open_->index - 1)) {
    const std::int64_t borderNs = index * everyNs_ - (utcNs - nowNs);
    const bool follows = index == open_->index + 1 && borderNs >= open_->fromNs;
    if (follows) endNs_ = borderNs;
    rows = breakOff();
    if (follows) open_ = {index, borderNs, utcNs - nowNs};
  }
  if (!open_) {
    open_ = {index, nowNs, utcNs - nowNs};
    lastNs_ = endNs_ = nowNs;
  }
  count(scene);
  return rows;
}

std::string CountTable::breakOff() {
  if (!open_) return "";
  const std::string rows = rowsOf(series(true), 0, open_->fromNs, endNs_ - open_->fromNs,
                                  WallTime::utc(open_->utcOfZeroNs));
  open_.reset();
  counts_.clear();
  return rows;
}

CountTable::Series CountTable::series(bool everyLine) const {
  Series series;
  for (const Zone& line : lines_) {
    const std::size_t before = series.size();
    for (const auto& [label, classId] : classIds_) {
      if (line.classes.empty() ||
          isOneOf(Classification{.label = label, .classId = classId}, line.classes))
        series.emplace_back(line.name, label);
    }
    if (everyLine && series.size() == before) series.emplace_back(line.name, "");
  }
  return series;
}

std::string CountTable::rowsBefore(std::int64_t end, const Series& all, const StartTime& start) {
  constexpr double kMaxRows = 5e6;
  if (2.0 * static_cast<double>(end) * static_cast<double>(all.size()) > kMaxRows)
    fail("the counts would have over 5,000,000 rows. Choose a longer period.");
  std::int64_t period = end;
  for (const auto& one : all) period = std::min(period, givenBefore_[one]);
  std::string rows;
  for (; period < end; ++period) {
    Series due;
    std::ranges::copy_if(all, std::back_inserter(due),
                         [&](const auto& one) { return givenBefore_[one] <= period; });
    const std::int64_t fromNs = period * everyNs_;
    const std::int64_t spanNs = everyNs_ > 0 ? std::min(everyNs_, endNs_ - fromNs) : endNs_;
    rows += rowsOf(due, period, fromNs, spanNs, start);
  }
  for (const auto& one : all) givenBefore_[one] = end;
  return rows;
}

std::string CountTable::rowsOf(const Series& series, std::int64_t period, std::int64_t fromNs,
                               std::int64_t spanNs, const StartTime& start) const {
  std::string rows;
  const std::string when = join(
      {csvCell(source_), secondsCell(fromNs), timeCell(start, fromNs), secondsCell(spanNs)}, ",");
  for (const auto& [name, label] : series) {
    for (const char* direction : {"in", "out"}) {
      const auto found = counts_.find({period, name, direction, label});
      rows += join({when, csvCell(name), direction, csvCell(label),
                    std::to_string(found != counts_.end() ? found->second : 0) + "\n"},
                   ",");
    }
  }
  return rows;
}

}  // namespace vidette

#include "outputs/answer_tables.hpp"

#include "core/timeline.hpp"
#include "outputs/tables.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::string numberCell(const std::optional<std::uint64_t>& number) {
  return number ? std::to_string(*number) : "";
}

}  // namespace

std::string secondsCell(std::int64_t nanoseconds) {
  return formatFixed(static_cast<double>(nanoseconds) / kSecondNs, 3);
}

std::string speedCell(std::optional<float> kmh) {
  return kmh ? formatFixed(*kmh, 2) : "";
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
         numberCell(event.count), csvCell(event.snapshot), csvCell(event.directionName),
         csvCell(event.from), speedCell(event.speedKmh), csvCell(event.clip) + "\n"},
        ",");
  }
  return rows;
}

}  // namespace vidette

#include "nvr/periods.hpp"

#include <charconv>
#include <format>
#include <map>

#include "vidette/error.hpp"

namespace vidette::nvr {
namespace {

constexpr std::int64_t kMsPerHour = 3'600'000;

std::chrono::sys_seconds secondOf(std::int64_t timeMs) {
  return std::chrono::sys_seconds(std::chrono::seconds(timeMs / 1000));
}

std::int64_t nextEdge(std::int64_t timeMs, std::int64_t periodMs,
                      const std::chrono::time_zone& zone) {
  // A day is added, so that the clock is above 0 in any zone.
  const auto clockAt = [&](std::int64_t ms) {
    return ms + 24 * kMsPerHour + 1000 * zone.get_info(secondOf(ms)).offset.count();
  };
  const std::int64_t period = clockAt(timeMs) / periodMs;
  for (;;) {
    const std::int64_t edgeMs = timeMs + periodMs - clockAt(timeMs) % periodMs;
    const std::chrono::sys_seconds change = zone.get_info(secondOf(timeMs)).end;
    if (secondOf(edgeMs) < change) return edgeMs;
    timeMs = 1000 * change.time_since_epoch().count();
    // An hour that the clock shows twice is two periods, but a day is one.
    const bool repeats = periodMs <= kMsPerHour && clockAt(timeMs) % periodMs == 0;
    if (repeats || clockAt(timeMs) / periodMs != period) return timeMs;
  }
}

}  // namespace

std::int64_t periodMsIn(const std::string& text) {
  static const std::map<std::string, std::int64_t> kUnitsMs{
      {"", 1000}, {"s", 1000}, {"m", 60'000}, {"h", kMsPerHour}, {"d", 24 * kMsPerHour}};
  int count = 0;
  const auto unit = kUnitsMs.find(std::from_chars(&text[0], &text[text.size()], count).ptr);
  if (unit == kUnitsMs.end() || count <= 0 || 24 * kMsPerHour % (count * unit->second) != 0)
    throw UsageError("the parameter 'period' must divide a day, like 30s, 15m, 1h or 1d");
  return count * unit->second;
}

std::vector<std::int64_t> edgesOfPeriods(std::int64_t fromMs, std::int64_t toMs,
                                         std::int64_t periodMs,
                                         const std::chrono::time_zone& zone) {
  constexpr std::size_t kMaxPeriods = 10'000;
  std::vector<std::int64_t> edges{fromMs};
  while (edges.back() < toMs) {
    if (edges.size() > kMaxPeriods)
      throw UsageError("that is over 10,000 periods. Choose a longer period or a shorter time.");
    edges.push_back(std::min(nextEdge(edges.back(), periodMs, zone), toMs));
  }
  return edges;
}

std::string localTimeOf(std::int64_t timeMs, const std::chrono::time_zone& zone) {
  return std::format("{:%FT%T%Ez}", std::chrono::zoned_seconds(&zone, secondOf(timeMs)));
}

}  // namespace vidette::nvr

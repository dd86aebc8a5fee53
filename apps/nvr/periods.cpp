#include "nvr/periods.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>

#include "nvr/basics.hpp"
#include "vidette/error.hpp"

namespace vidette::nvr {
namespace {

constexpr std::int64_t kMsPerHour = 3'600'000;

std::int64_t nextEdge(std::int64_t timeMs, std::int64_t periodMs, const TimeZone& zone) {
  // A day is added, so that the clock is above 0 in any zone.
  const auto clockAt = [&](std::int64_t ms) {
    return zone.clockNs(ms * kNsPerMs) / kNsPerMs + 24 * kMsPerHour;
  };
  const std::int64_t period = clockAt(timeMs) / periodMs;
  for (;;) {
    const std::int64_t edgeMs = timeMs + periodMs - clockAt(timeMs) % periodMs;
    const auto keepsOffset = [&, offset = clockAt(timeMs) - timeMs](std::int64_t ms) {
      return clockAt(ms) - ms == offset;
    };
    if (keepsOffset(edgeMs)) return edgeMs;
    timeMs = *std::ranges::partition_point(std::views::iota(timeMs, edgeMs + 1), keepsOffset);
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
                                         std::int64_t periodMs, const TimeZone& zone) {
  constexpr std::size_t kMaxPeriods = 10'000;
  std::vector<std::int64_t> edges{fromMs};
  while (edges.back() < toMs) {
    if (edges.size() > kMaxPeriods)
      throw UsageError("that is over 10,000 periods. Choose a longer period or a shorter time.");
    edges.push_back(std::min(nextEdge(edges.back(), periodMs, zone), toMs));
  }
  return edges;
}

}  // namespace vidette::nvr

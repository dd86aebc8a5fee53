#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace vidette::nvr {

/// Reads seconds, or such as 15m, 1h or 1d. Throws UsageError unless it divides a day.
std::int64_t periodMsIn(const std::string& text);

/// Splits a span where the zone's clock shows a multiple of the period, so a day may have 23 or 25
/// hours. The first edge is `fromMs` and the last `toMs`. Throws UsageError for too many.
std::vector<std::int64_t> edgesOfPeriods(std::int64_t fromMs, std::int64_t toMs,
                                         std::int64_t periodMs, const std::chrono::time_zone& zone);

/// Such as 2026-03-01T08:00:00+01:00.
std::string localTimeOf(std::int64_t timeMs, const std::chrono::time_zone& zone);

}  // namespace vidette::nvr

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vidette/time_zone.hpp"

namespace vidette::nvr {

/// Reads seconds, or such as 15m, 1h or 1d. Throws UsageError unless it divides a day.
std::int64_t periodMsIn(const std::string& text);

/// Splits a span where the zone's clock shows a multiple of the period, so a day may have 23 or 25
/// hours. The first edge is `fromMs` and the last `toMs`. Throws UsageError for too many.
std::vector<std::int64_t> edgesOfPeriods(std::int64_t fromMs, std::int64_t toMs,
                                         std::int64_t periodMs, const TimeZone& zone);

}  // namespace vidette::nvr

#pragma once

#include "util/wall_time.hpp"
#include "vidette/scene.hpp"

// The table of events, and the cells that others share. Every row starts with its source and ends
// in a newline.

namespace vidette {

using StartTime = std::optional<WallTime>;

std::string secondsCell(std::int64_t nanoseconds);
std::string speedCell(std::optional<float> kmh);
/// Empty without a start time.
std::string timeCell(const StartTime& start, std::int64_t nanoseconds);

/// A live scene dates itself. Any other has the given start.
StartTime startOf(const Scene& scene, const StartTime& given);

inline constexpr std::string_view kEventsHeader =
    "source,id,time_s,time,duration_s,type,name,direction,tracking_id,label,confidence,count,"
    "snapshot,direction_name,from,speed_kmh,clip\n";
std::string eventRows(const Scene& scene, const StartTime& start);

}  // namespace vidette

#pragma once

#include <cstdint>
#include <string>

#include "vidette/time_zone.hpp"

namespace vidette {

/// A date and a time of day, with the offset from UTC as it was written, if it was.
class WallTime {
 public:
  /// Reads ISO 8601, such as "2026-03-01T08:00:00+01:00". Throws UsageError.
  explicit WallTime(const std::string& text);

  static WallTime utc(std::int64_t sinceEpochNs);

  /// A later time in the same form, to the millisecond.
  std::string after(std::int64_t nanoseconds) const;
  /// Since 1970. One without an offset is taken for UTC.
  std::int64_t utcNs() const { return clockNs() - 1'000'000'000 * offsetSeconds_; }
  /// A time without an offset is taken to be on the zone's clock.
  std::int64_t utcNs(const TimeZone& zone) const {
    return hasOffset() ? utcNs() : zone.utcNs(clockNs());
  }
  /// What its clock shows, as if that were UTC.
  std::int64_t clockNs() const { return 1'000'000 * milliseconds_; }
  bool hasOffset() const { return !offset_.empty(); }

 private:
  WallTime() = default;

  std::int64_t milliseconds_ = 0;
  std::string offset_;
  std::int64_t offsetSeconds_ = 0;
};

/// Since 1970. It can step back.
std::int64_t utcNowNs();
/// Since some moment. It never steps.
std::int64_t steadyNowNs();

}  // namespace vidette

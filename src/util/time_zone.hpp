#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "util/wall_time.hpp"

using GTimeZone = struct _GTimeZone;  // NOLINT(bugprone-reserved-identifier)

namespace vidette {

/// A place's clock, with its changes.
class TimeZone {
 public:
  /// Such as "Europe/Berlin", "UTC" or "+01:00". Empty is this machine's. Throws UsageError.
  explicit TimeZone(const std::string& name = "");

  /// What its clock shows at a time, as if that were UTC. Both count from 1970.
  std::int64_t clockNs(std::int64_t utcNs) const;
  /// A time without an offset is taken to be on this clock.
  std::int64_t utcNs(const WallTime& time) const;
  /// Such as "2026-03-01 08:00:00 CET".
  std::string format(std::int64_t utcNs) const;

 private:
  std::shared_ptr<GTimeZone> zone_;
};

}  // namespace vidette

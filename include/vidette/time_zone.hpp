#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "vidette/export.h"

namespace vidette {

/// A place's clock, with its daylight saving changes. Times are nanoseconds since 1970.
class VIDETTE_API TimeZone {
 public:
  /// Such as "Europe/Berlin", "UTC" or "+01:00". Empty is this machine's. Throws UsageError.
  explicit TimeZone(const std::string& name = "");

  /// What the clock shows at a time, counted as if that were UTC.
  std::int64_t clockNs(std::int64_t utcNs) const;
  /// The time at which the clock shows `clockNs`. If it does so twice, the one in summer time.
  std::int64_t utcNs(std::int64_t clockNs) const;
  /// Such as "2026-03-01 08:00:00 CET". The pattern has strftime's fields, and %:z for +01:00.
  std::string format(std::int64_t utcNs, const char* pattern = "%F %T %Z") const;

 private:
  std::shared_ptr<void> zone_;
};

}  // namespace vidette

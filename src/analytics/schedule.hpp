#pragma once

#include <bitset>
#include <vector>

#include "util/wall_time.hpp"
#include "vidette/time_zone.hpp"

namespace vidette {

/// Days of the week and hours on a place's clock.
class Schedule {
 public:
  /// Reads such as "mon-fri 22:00-06:00 Europe/Berlin". Days or hours may be left out, and so may
  /// the zone, for this machine's. Throws UsageError.
  explicit Schedule(const std::string& text);

  /// Hours that pass midnight belong to the day on which they begin.
  bool holds(std::int64_t utcNs) const;
  const TimeZone& zone() const { return zone_; }

 private:
  bool readDays(std::string_view word);
  void readHours(std::string_view word);

  std::bitset<7> days_;                       ///< From Monday.
  std::vector<std::pair<int, int>> minutes_;  ///< Since midnight. An end may be in the next day.
  TimeZone zone_;
};

}  // namespace vidette

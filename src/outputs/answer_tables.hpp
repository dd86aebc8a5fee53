#pragma once

#include <map>

#include "util/wall_time.hpp"
#include "vidette/job.hpp"
#include "vidette/scene.hpp"

// The tables of events and of counts. Every row starts with its source and ends in a newline.

namespace vidette {

using StartTime = std::optional<WallTime>;

std::string secondsCell(std::int64_t nanoseconds);
/// Empty without a start time.
std::string timeCell(const StartTime& start, std::int64_t nanoseconds);

/// A live scene dates itself. Any other has the given start.
StartTime startOf(const Scene& scene, const StartTime& given);

inline constexpr std::string_view kEventsHeader =
    "source,id,time_s,time,duration_s,type,name,direction,tracking_id,label,confidence,count,"
    "snapshot\n";
std::string eventRows(const Scene& scene, const StartTime& start);

/// Adds up one input's crossings.
class CountTable {
 public:
  static constexpr std::string_view kHeader =
      "source,time_s,time,duration_s,name,direction,label,count\n";

  /// `labels` get their rows even if none of them is ever seen.
  CountTable(std::vector<Zone> lines, double everySeconds, const std::vector<std::string>& labels);

  /// For a file. Gives the rows of the periods that the scene ends. A class that is first seen late
  /// then gets its zeros for the early periods too.
  std::string add(const Scene& scene, const StartTime& start);
  /// The rows that are left at its end.
  std::string finish(const StartTime& start);

  /// For a live source, in place of those two. Periods follow the clock, and the rows of each come
  /// when it is over.
  std::string addLive(const Scene& scene);
  /// The rows of the part of a period that has been seen. Time without frames has none.
  std::string breakOff();

 private:
  using Key = std::tuple<std::int64_t, std::string, std::string, std::string>;

  using Series = std::vector<std::pair<std::string, std::string>>;

  struct OpenPeriod {
    std::int64_t index = 0;  ///< Since 1970.
    std::int64_t fromNs = 0;
    std::int64_t utcOfZeroNs = 0;
  };

  std::int64_t periodOf(std::int64_t nanoseconds) const;
  void count(const Scene& scene);
  /// With `everyLine`, a line that has no class gets an empty one.
  Series series(bool everyLine) const;
  /// The rows before a period that have not been given yet.
  std::string rowsBefore(std::int64_t end, const Series& all, const StartTime& start);
  std::string rowsOf(const Series& series, std::int64_t period, std::int64_t fromNs,
                     std::int64_t spanNs, const StartTime& start) const;

  std::vector<Zone> lines_;
  std::int64_t everyNs_;
  std::map<std::string, int> classIds_;  ///< By label.
  std::map<Key, std::uint64_t> counts_;
  std::map<Series::value_type, std::int64_t> givenBefore_;  ///< A period, for each series.
  std::string source_;
  std::int64_t lastNs_ = 0;
  std::int64_t endNs_ = 0;
  std::optional<OpenPeriod> open_;
};

}  // namespace vidette

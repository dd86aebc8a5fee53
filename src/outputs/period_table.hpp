#pragma once

#include <array>
#include <map>
#include <set>

#include "outputs/periods.hpp"

namespace vidette {

/// Adds up one input's events by period, and gives each period's rows when it is over, with zeros.
class PeriodTable {
 public:
  virtual ~PeriodTable() = default;

  /// Gives the rows of the periods that the frame ends. A class that is first seen late in a file
  /// then gets its zeros for the early periods too.
  std::string add(const Scene& scene);
  /// The rows of the period that is under way: at an outage, or at the end.
  std::string breakOff();

 protected:
  /// It has a row for each class and each of its `kinds`.
  struct Subject {
    std::string name;
    std::vector<std::string> classes;  ///< Empty is all.
    std::vector<std::string> kinds;
  };

  /// A subject's name, a kind and a label.
  using Key = std::array<std::string, 3>;

  /// `labels` get their rows even if none of them is ever seen.
  PeriodTable(std::vector<Subject> subjects, const Periods& periods,
              const std::vector<std::string>& labels);

  /// Called with each frame, before and after the periods that it ends are given.
  virtual void leadUpTo(const Scene& /*scene*/) {}
  virtual void count(const Scene& scene) = 0;
  /// The cells after the count, each with its comma. `current` is false for an earlier period.
  virtual std::string moreCells(const Key& /*key*/, bool /*current*/) const { return ""; }
  virtual void startPeriod() {}

  std::map<Key, std::uint64_t> counts;  ///< Of the period that is under way.

 private:
  using Series = std::vector<std::pair<const Subject*, std::string>>;

  /// With `everySubject`, one that has no class gets an empty one.
  Series series(bool everySubject) const;
  std::string finish(const Period& period, bool last);
  std::string rowsOf(const Series& series, const Period& period, bool current);

  std::vector<Subject> subjects_;
  Periods periods_;
  std::map<std::string, int> classIds_;  ///< By label.
  std::set<Series::value_type> begun_;
  std::string source_;
  std::uint64_t rowsAtOnce_ = 0;
};

/// Crossings of lines, and the entries, exits, occupancy and stays of zones.
class CountTable final : public PeriodTable {
 public:
  static constexpr std::string_view kHeader =
      "source,time_s,time,duration_s,name,direction,label,count,direction_name,occupancy_mean,"
      "occupancy_max,dwell_mean_s,dwell_max_s\n";

  CountTable(const Site& site, const Periods& periods, const std::vector<std::string>& labels);

 private:
  /// Of one class in one zone.
  struct Use {
    std::uint64_t present = 0;
    std::uint64_t mostPresent = 0;
    double presentSeconds = 0;
    double staySeconds = 0;
    double longestStaySeconds = 0;
  };

  static std::vector<Subject> subjectsOf(const Site& site);

  void leadUpTo(const Scene& scene) override;
  void count(const Scene& scene) override;
  std::string moreCells(const Key& key, bool current) const override;
  void startPeriod() override;

  std::vector<Zone> lines_;
  std::map<std::pair<std::string, std::uint64_t>, std::string> visitors_;  ///< Their labels.
  std::map<std::pair<std::string, std::string>, Use> uses_;                ///< By zone and label.
  std::optional<std::pair<std::uint64_t, std::int64_t>> last_;  ///< A generation and a time.
  double seenSeconds_ = 0;
};

/// Tracks that enter one zone after another.
class MovementTable final : public PeriodTable {
 public:
  static constexpr std::string_view kHeader = "source,time_s,time,duration_s,from,to,label,count\n";

  MovementTable(const Site& site, const Periods& periods, const std::vector<std::string>& labels);

 private:
  static std::vector<Subject> subjectsOf(const Site& site);

  void count(const Scene& scene) override;
};

inline bool isMovement(const Event& event) {
  return event.type == "enter" && !event.from.empty() && event.from != event.name;
}

}  // namespace vidette

#pragma once

#include <array>
#include <map>
#include <optional>

#include "vidette/catalog.hpp"

namespace vidette::nvr {

/// Counts the catalog's events, and keeps the counts when the events go. A trigger counts each in
/// the transaction that stores it, by millisecond, hour and day. So any span is exact, and a long
/// one reads few rows. Any thread may use it.
class Counts {
 public:
  static constexpr std::array kFacts{"camera", "type", "zone", "class", "direction"};
  using Facts = std::array<std::string, kFacts.size()>;

  struct Query {
    Facts wanted{};                        ///< One that is empty matches all.
    std::array<bool, kFacts.size()> by{};  ///< The others are summed over, and left empty.
    std::vector<std::int64_t> edgesMs{};   ///< Of the periods, in order.
  };

  struct Row {
    std::size_t period = 0;
    Facts facts{};
    std::int64_t count = 0;
  };

  /// The first time, it counts the events that are there.
  explicit Counts(Catalog& catalog);

  /// The times of the first event and just after the last, in ms. Zeros if there was none.
  std::array<std::int64_t, 2> extentMs() const;
  /// By period and then by facts, without zeros. Throws UsageError for too many.
  std::vector<Row> rows(const Query& query) const;

 private:
  using Visit = std::function<void(std::int64_t series, std::int64_t count)>;

  /// What each series that the query wants is counted as.
  std::map<std::int64_t, Facts> seriesFor(const Query& query) const;
  void read(std::size_t level, std::int64_t fromMs, std::int64_t toMs, const Visit& visit) const;

  Catalog& catalog_;
};

}  // namespace vidette::nvr

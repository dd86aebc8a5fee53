#pragma once

#include <deque>
#include <map>

#include "recording/ledger.hpp"

namespace vidette {

/// An archive's segments in the order in which they were recorded, and the changes that the
/// catalog has yet to hear of.
class SegmentIndex {
 public:
  const std::deque<KeptSegment>& all() const { return segments_; }
  std::int64_t bytes() const { return bytes_; }
  std::size_t activeCount() const { return activeCount_; }
  /// Null if it is not there.
  const KeptSegment* find(std::size_t key) const;

  void add(const std::vector<KeptSegment>& segments);
  /// False if it is not there.
  bool change(std::size_t key, const std::function<void(KeptSegment&)>& edit);
  void drop(std::size_t key, Ledger::Change::Kind why);

  std::vector<Ledger::Change> takeChanges();
  /// For changes that were taken, and could not be stored.
  void putBack(const std::vector<Ledger::Change>& changes);
  /// Makes the changes those that turn the rows into this list.
  void compareWith(const std::vector<KeptSegment>& rows);

 private:
  /// The count of segments if it is not there.
  std::size_t placeOf(std::size_t key) const;
  void count(const KeptSegment& segment, int sign);

  std::deque<KeptSegment> segments_;
  mutable std::size_t lastFound_ = 0;
  std::int64_t bytes_ = 0;
  std::size_t activeCount_ = 0;
  std::map<std::size_t, Ledger::Change> changes_;
};

}  // namespace vidette

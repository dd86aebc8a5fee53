#include "recording/segment_index.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace vidette {

// The newest are written, the oldest are deleted, and the rest are gone through in order.
std::size_t SegmentIndex::placeOf(std::size_t key) const {
  const std::size_t size = segments_.size();
  for (std::size_t i = 0; 2 * i < size; ++i) {
    for (const std::size_t place : {i, size - 1 - i, lastFound_ + i}) {
      if (place < size && segments_[place].key == key) return lastFound_ = place;
    }
  }
  return size;
}

const KeptSegment* SegmentIndex::find(std::size_t key) const {
  const std::size_t place = placeOf(key);
  return place < segments_.size() ? &segments_[place] : nullptr;
}

void SegmentIndex::count(const KeptSegment& segment, int sign) {
  bytes_ += sign * segment.bytes;
  if (segment.active) activeCount_ += sign;
}

void SegmentIndex::add(const std::vector<KeptSegment>& segments) {
  bool inOrder = true;
  for (const KeptSegment& segment : segments) {
    inOrder = inOrder && (segments_.empty() || segments_.back().archiveNs <= segment.archiveNs);
    segments_.push_back(segment);
    count(segment, 1);
    changes_[segment.key] = {segment};
  }
  if (!inOrder) std::ranges::stable_sort(segments_, {}, &KeptSegment::archiveNs);
}

bool SegmentIndex::change(std::size_t key, const std::function<void(KeptSegment&)>& edit) {
  const std::size_t place = placeOf(key);
  if (place == segments_.size()) return false;
  KeptSegment& segment = segments_[place];
  count(segment, -1);
  edit(segment);
  count(segment, 1);
  changes_[key] = {segment};
  return true;
}

void SegmentIndex::drop(std::size_t key, Ledger::Change::Kind why) {
  const std::size_t place = placeOf(key);
  if (place == segments_.size()) return;
  count(segments_[place], -1);
  changes_[key] = {segments_[place], why};
  segments_.erase(segments_.begin() + static_cast<std::ptrdiff_t>(place));
}

std::vector<Ledger::Change> SegmentIndex::takeChanges() {
  std::vector<Ledger::Change> changes;
  changes.reserve(changes_.size());
  for (auto& [key, change] : changes_) changes.push_back(std::move(change));
  changes_.clear();
  std::ranges::sort(changes, {}, [](const Ledger::Change& own) { return own.segment.archiveNs; });
  return changes;
}

void SegmentIndex::putBack(const std::vector<Ledger::Change>& changes) {
  for (const Ledger::Change& change : changes) changes_.try_emplace(change.segment.key, change);
}

void SegmentIndex::compareWith(const std::vector<KeptSegment>& rows) {
  const auto stored = [](const KeptSegment& own) {
    return std::tie(own.span.endNs, own.bytes, own.archive, own.archiveNs, own.active, own.events);
  };
  std::unordered_map<std::size_t, const KeptSegment*> left;
  for (const KeptSegment& row : rows) left[row.key] = &row;
  for (const KeptSegment& segment : segments_) {
    const auto row = left.extract(segment.key);
    if (row && stored(*row.mapped()) == stored(segment)) {
      changes_.erase(segment.key);
    } else {
      changes_[segment.key] = {segment};
    }
  }
  for (const auto& [key, row] : left) changes_.try_emplace(key, *row, Ledger::Change::Kind::Lost);
}

}  // namespace vidette

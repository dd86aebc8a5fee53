#pragma once

#include <optional>

#include "recording/segment_facts.hpp"

namespace vidette {

class Clocks {
 public:
  virtual ~Clocks() = default;

  /// It may be wrong by any amount, for any time.
  virtual std::int64_t utcNs() const = 0;
  /// Since the machine started. It never steps.
  virtual std::int64_t steadyNs() const = 0;
};

/// An archive's own time, which orders its footage and gives its age. It counts only what has
/// certainly passed, so it may lag and is never ahead.
class ArchiveClock {
 public:
  /// All clocks at one moment. The archive stores the latest.
  struct Reading {
    std::int64_t archive = 0;  ///< Tells it from other archives' clocks.
    std::int64_t archiveNs = 0;
    std::int64_t steadyNs = 0;
    std::int64_t utcNs = 0;
  };

  explicit ArchiveClock(const Clocks& clocks) : clocks_(clocks) {}

  /// Goes on from the last reading, or else from the segments, and dates those that are not by
  /// this clock. Returns the time that has passed only by the system clock's word.
  std::int64_t resume(const std::optional<Reading>& last, std::vector<KeptSegment>& segments);
  /// For segments that turn up later. `first` is the oldest that the archive has, if any.
  void date(std::vector<KeptSegment>& segments, const SegmentFacts* first) const;

  std::int64_t nowNs() const { return clocks_.steadyNs() + offsetNs_; }
  Reading read() const { return {archive_, nowNs(), clocks_.steadyNs(), clocks_.utcNs()}; }

 private:
  const Clocks& clocks_;
  std::int64_t archive_ = 0;
  std::int64_t offsetNs_ = 0;
};

}  // namespace vidette

#pragma once

#include <functional>

#include "outputs/answer_tables.hpp"
#include "vidette/job.hpp"

namespace vidette {

struct Period {
  std::int64_t fromNs = 0;  ///< In stream time.
  std::int64_t spanNs = 0;
  StartTime start{};  ///< Dates stream time.
};

/// Cuts one input's time into periods. A file's follow each other from its start, or on the clock
/// of its start time. A live source's follow UTC, and time without frames has none.
class Periods {
 public:
  using OnEnd = std::function<void(const Period&)>;

  Periods(const Outputs& outputs, StartTime start);

  /// Takes each frame's scene, and first reports the periods that are over before it.
  void advance(const Scene& scene, const OnEnd& onEnd);
  /// Reports the part of a period that has been seen: at an outage, or at the end.
  void breakOff(const OnEnd& onEnd);

  /// How many periods of a file are over. None for a live source, whose past is not kept.
  std::int64_t past() const { return live_ ? 0 : index_; }
  Period ofFile(std::int64_t index) const;

 private:
  std::int64_t indexAt(std::int64_t timeNs) const;
  void advanceLive(std::int64_t nowNs, std::int64_t utcNs, const OnEnd& onEnd);

  std::int64_t everyNs_;
  StartTime start_;
  std::int64_t phaseNs_ = 0;  ///< How far into a period a file starts.
  bool open_ = false;
  bool live_ = false;
  std::int64_t index_ = 0;
  std::int64_t fromNs_ = 0;  ///< Of a live source's open period.
  std::int64_t lastNs_ = 0;
  std::int64_t endNs_ = 0;
};

}  // namespace vidette

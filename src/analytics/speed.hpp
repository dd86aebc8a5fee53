#pragma once

#include <deque>

#include "analytics/ground.hpp"
#include "core/thinned.hpp"

namespace vidette {

/// Measures one track's speed, by fitting a line to where its box has lately met the ground.
class Speedometer {
 public:
  /// Takes each box that was really detected, upright.
  void observe(const Ground& ground, const Box& box, Size frame, std::int64_t timeNs);
  /// The latest that was sure enough, to a hundredth.
  std::optional<float> kmh() const { return kmh_; }

 private:
  struct Fix {
    double seconds;
    Ground::Place place;
    double weight;  ///< One over the variance that a box's jitter gives it.
  };

  std::deque<Fix> fixes_;  ///< The newest first.
  std::optional<float> kmh_;
};

/// One speed for a whole track: the one at which it covered most of its way. Waiting counts for
/// nothing, and where it is near counts for more than where it is far.
class TrackSpeed {
 public:
  void add(float kmh, const Box& box);
  std::optional<float> kmh() const;

 private:
  Thinned<std::pair<float, float>, 256> readings_;  ///< Speeds and their weights.
};

}  // namespace vidette

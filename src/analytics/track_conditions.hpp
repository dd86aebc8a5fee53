#pragma once

#include <algorithm>
#include <array>

#include "analytics/box_filter.hpp"

namespace vidette {

/// What the tracker has measured of one class of objects in one source. No constants suit both a
/// precise detector and a noisy one, or both parked cars and dancers.
class TrackConditions {
 public:
  TrackConditions();

  const BoxNoise& noise() const { return noise_; }
  /// A score over the usual one of lasting tracks, and at most 1.
  float relativeScore(float score) const { return std::min(score / usualScore_.value, 1.0F); }
  /// The share of the tracks that began with such a score that lasted.
  float chanceToLast(float score) const;
  /// The share of the lost tracks that were found again.
  float chanceToReturn() const { return returned_.value; }

  void addResiduals(const Residuals& residuals);
  void addNewcomerRates(const BoxVector& rates);
  void addLastingScore(float score);
  void addNewcomer(float firstScore, bool lasted);
  void addLoss(bool returned);

 private:
  /// It starts from a guess that counts as `weight` values, and then follows the last `memory`.
  struct RunningMean {
    float value = 0;
    float weight = 0;

    void add(float sample, float memory);
  };

  BoxNoise noise_{};
  std::array<RunningMean, 4> jitter_;
  std::array<RunningMean, 4> speed_;
  std::array<RunningMean, 8> lasted_;  ///< By score.
  RunningMean usualScore_;
  RunningMean returned_;
};

}  // namespace vidette

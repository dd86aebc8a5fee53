#pragma once

#include <cstdint>

#include "decoders/common/activations.hpp"
#include "util/names.hpp"

namespace vidette {

/// What a detector's scores are in.
enum class Scores : std::uint8_t { Probabilities, Percentages, Logits };

inline constexpr Names<Scores, 3> kScores{{{"probabilities", Scores::Probabilities},
                                           {"percentages", Scores::Percentages},
                                           {"logits", Scores::Logits}}};

/// Rounding and quantising can take a probability this far.
inline constexpr float kLargestProbability = 1.1F;

inline float probabilityOf(float score, Scores kind) {
  if (kind == Scores::Logits) return sigmoid(score);
  return kind == Scores::Percentages ? score / 100 : score;
}

/// The score below which the probability is surely less than this.
inline float floorIn(Scores kind, float probability) {
  if (kind == Scores::Logits) return logitFloor(probability);
  return kind == Scores::Percentages ? 100 * probability : probability;
}

/// Tells the kind of a detector's scores from their values.
class ScoreSurvey {
 public:
  void add(float score) {
    ++count_;
    negative_ += score < -0.5F ? 1 : 0;
    largest_ = std::max(largest_, score);
    least_ = std::min(least_, score);
    // Whole numbers are rather class ids, which were read as scores.
    large_ =
        large_ || (score > kLargestProbability && (score == 100 || score != std::floor(score)));
  }

  Scores kind() const {
    // Most places hold nothing, so their logits are far below 0.
    if (10 * negative_ > 3 * count_) return Scores::Logits;
    return large_ && negative_ == 0 && largest_ <= 100 * kLargestProbability
               ? Scores::Percentages
               : Scores::Probabilities;
  }

  /// Whether any lies clearly outside 0 to 1.
  bool isUnbounded() const {
    return least_ < 1 - kLargestProbability || largest_ > kLargestProbability;
  }

  /// Why they cannot be of this kind. Else empty.
  std::string doubt(Scores kind) const {
    if (kind == Scores::Logits)
      return least_ < 0 || isUnbounded() ? "" : "scores that do not look like logits";
    if (probabilityOf(largest_, kind) > kLargestProbability)
      return "scores up to " + formatFixed(largest_, 1);
    return negative_ > 0 ? "scores down to " + formatFixed(least_, 1) : "";
  }

 private:
  std::size_t count_ = 0;
  std::size_t negative_ = 0;
  float least_ = 0;
  float largest_ = 0;
  bool large_ = false;
};

}  // namespace vidette

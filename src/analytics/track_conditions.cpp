#include "analytics/track_conditions.hpp"

#include <cmath>

namespace vidette {
namespace {

// First guesses, which a few seconds of video replace.
constexpr float kGuessWeight = 5;
constexpr float kFirstJitter = 0.02F;
constexpr BoxVector kFirstSpeed{2.4F, 0.5F, 0.3F, 0.3F};
constexpr float kFirstScore = 0.7F;
constexpr float kFirstChance = 0.7F;
// How many detections, and how many tracks, the means remember.
constexpr float kDetectionMemory = 450;
constexpr float kTrackMemory = 40;

// A filter that is too stiff errs to one side again and again, and one that is too loose errs to
// each in turn. Some lag is right, since the detector's own errors last.
constexpr float kRightLag = 0.26F;
constexpr float kRightSizeLag = 0.27F;
constexpr float kAgilityStep = 0.028F;
constexpr float kLeastAgility = 0.04F;
constexpr float kMostAgility = 50;
// A newcomer's rate may be well above the mean of those before it, even if they all stood still.
constexpr float kSpeedMargin = 2.6F;
constexpr BoxVector kLeastSpeed{0.2F, 0.05F, 0.05F, 0.05F};

// Scores are binned by their log odds, since some detectors give little but 0.95 to 1.
constexpr float kLeastLogOdds = -1.1F;
constexpr float kLogOddsStep = 0.75F;

std::size_t binOfScore(float score, std::size_t bins) {
  const float bin = (std::log(score / (1 - score)) - kLeastLogOdds) / kLogOddsStep;
  return bin > 0 ? static_cast<std::size_t>(std::min(bin, static_cast<float>(bins - 1))) : 0;
}

}  // namespace

void TrackConditions::RunningMean::add(float sample, float memory) {
  weight = std::min(weight + 1, memory);
  value += (sample - value) / weight;
}

TrackConditions::TrackConditions()
    : usualScore_{kFirstScore, kGuessWeight}, returned_{kFirstChance, kGuessWeight} {
  noise_.jitter.fill(kFirstJitter);
  noise_.agility.fill(1);
  noise_.speed = kFirstSpeed;
  jitter_.fill({kFirstJitter, kGuessWeight});
  for (std::size_t i = 0; i < speed_.size(); ++i) speed_[i] = {kFirstSpeed[i], kGuessWeight};
  for (std::size_t i = 0; i < lasted_.size(); ++i) {
    const float logOdds = kLeastLogOdds + (static_cast<float>(i) + 0.5F) * kLogOddsStep;
    lasted_[i] = {kFirstChance / (1 + std::exp(-logOdds)), kGuessWeight};
  }
}

float TrackConditions::chanceToLast(float score) const {
  return lasted_[binOfScore(score, lasted_.size())].value;
}

void TrackConditions::addResiduals(const Residuals& residuals) {
  for (std::size_t i = 0; i < jitter_.size(); ++i) {
    // A wrong match must not pass for noise.
    const float most = 4 * jitter_[i].value + 0.002F;
    jitter_[i].add(std::min(most, residuals.jitter[i]), kDetectionMemory);
    noise_.jitter[i] = jitter_[i].value;
    const float excess = residuals.lag[i] - (i < 2 ? kRightLag : kRightSizeLag);
    noise_.agility[i] =
        std::clamp(noise_.agility[i] * (1 + kAgilityStep * excess), kLeastAgility, kMostAgility);
  }
}

void TrackConditions::addNewcomerRates(const BoxVector& rates) {
  for (std::size_t i = 0; i < speed_.size(); ++i) {
    speed_[i].add(kSpeedMargin * std::abs(rates[i]) + kLeastSpeed[i], kTrackMemory);
    noise_.speed[i] = speed_[i].value;
  }
}

void TrackConditions::addLastingScore(float score) {
  usualScore_.add(score, kDetectionMemory);
}

void TrackConditions::addNewcomer(float firstScore, bool lasted) {
  lasted_[binOfScore(firstScore, lasted_.size())].add(lasted ? 1 : 0, kTrackMemory);
}

void TrackConditions::addLoss(bool returned) {
  returned_.add(returned ? 1 : 0, kTrackMemory);
}

}  // namespace vidette

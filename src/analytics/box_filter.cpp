#include "analytics/box_filter.hpp"

#include <cmath>
#include <utility>

namespace vidette {
namespace {

// A detector's error exceeds its jitter, since part of the error lasts from frame to frame.
constexpr float kErrorPerJitter = 1.8F;
constexpr float kLeastError = 0.0041F;
// Its error along one side also grows with the other side, and does not vanish with the box.
constexpr float kOwnSideShare = 0.71F;
constexpr float kSidePadding = 8;
// A box whose size jumps is cut off or merged with a neighbour, which also moves its centre.
// The size's share must stay small, or a size that lags would be corrected ever less.
constexpr float kCentreErrorPerJump = 0.45F;
constexpr float kUpdateErrorPerJump = 0.15F;
constexpr float kSizeErrorPerJump = 0.39F;
// Standard deviations over a second, at an agility of 1.
constexpr float kAcceleration = 0.41F;
constexpr float kSizeAcceleration = 0.15F;
constexpr float kSizeDrift = 0.11F;
constexpr float kSurpriseMemory = 0.75F;
// Errors have the heavy tails of Student's t.
constexpr float kDegreesOfFreedom = 2.3F;
constexpr float kSizeWeight = 0.85F;
// At this jitter, the filter's box and the detection are equally good.
constexpr float kEvenJitter = 0.053F;
// The share of the camera's jolt that goes on.
constexpr float kCameraMomentum = 0.4F;

constexpr std::size_t kAxisX = 0;
constexpr std::size_t kAxisY = 1;
constexpr std::size_t kAxisWidth = 2;
constexpr std::size_t kAxisHeight = 3;
constexpr std::size_t kAxes = 4;

float square(float value) {
  return value * value;
}

BoxVector vectorOf(const Box& box) {
  return {box.center().x, box.center().y, box.width, box.height};
}

}  // namespace

void BoxFilter::Axis::predict(float seconds, float drift, float acceleration) {
  value += rate * seconds;
  variance += seconds * (2 * covariance + seconds * rateVariance + drift +
                         acceleration * seconds * seconds / 3);
  covariance += seconds * (rateVariance + acceleration * seconds / 2);
  rateVariance += seconds * acceleration;
}

void BoxFilter::Axis::correct(float measurement, float noise) {
  const float gain = variance / (variance + noise);
  const float rateGain = covariance / (variance + noise);
  measuredStep = measurement - std::exchange(measured, measurement);
  error = measurement - value;
  value += gain * error;
  rate += rateGain * error;
  rateVariance = std::max(rateVariance - rateGain * covariance, 0.0F);
  covariance *= 1 - gain;
  variance *= 1 - gain;
}

void BoxFilter::Axis::rescale(float factor) {
  for (float* length : {&value, &rate, &measured, &measuredStep}) *length *= factor;
  for (float* area : {&variance, &covariance, &rateVariance}) *area *= square(factor);
}

BoxFilter::BoxFilter(const Box& box, float doubt, const BoxNoise& noise) {
  const BoxVector found = vectorOf(box);
  for (std::size_t i = 0; i < kAxes; ++i) axes_[i].value = axes_[i].measured = found[i];
  updateSides();
  for (std::size_t i = 0; i < kAxes; ++i) {
    axes_[i].variance = varianceOf(i, doubt, noise);
    axes_[i].rateVariance = square(noise.speed[i] * sides_[i]);
  }
}

void BoxFilter::updateSides() {
  const float width = axes_[kAxisWidth].value + kSidePadding;
  const float height = axes_[kAxisHeight].value + kSidePadding;
  const float middle = (1 - kOwnSideShare) * std::sqrt(width * height);
  sides_[kAxisX] = sides_[kAxisWidth] = middle + kOwnSideShare * width;
  sides_[kAxisY] = sides_[kAxisHeight] = middle + kOwnSideShare * height;
}

float BoxFilter::varianceOf(std::size_t axis, float doubt, const BoxNoise& noise) const {
  return square((kErrorPerJitter * noise.jitter[axis] + kLeastError) * doubt * sides_[axis]);
}

void BoxFilter::predict(float seconds, const BoxNoise& noise) {
  updateSides();
  seconds_ += seconds;
  for (std::size_t i = 0; i < kAxes; ++i) {
    Axis& axis = axes_[i];
    const float scale = square(sides_[i]) * noise.agility[i] * std::max(surprise_, 1.0F);
    if (i < kAxisWidth) {
      axis.predict(seconds, 0, scale * square(kAcceleration));
      continue;
    }
    // Frames without inference may go on for long, and no box may shrink to nothing.
    if (axis.value + axis.rate * seconds < std::min(axis.measured, axis.value) / 2 ||
        axis.value < axis.measured / 2)
      axis.rate = 0;
    axis.predict(seconds, scale * square(kSizeDrift), scale * square(kSizeAcceleration));
  }
}

void BoxFilter::correct(const Box& box, float doubt, const BoxNoise& noise) {
  constexpr float kMaxSurprise = 15;
  const BoxVector found = vectorOf(box);
  float surprise = 0;
  for (const std::size_t i : {kAxisX, kAxisY}) {
    const std::size_t size = i + kAxisWidth;
    const float jump = found[size] - axes_[size].value;
    const float variance = varianceOf(i, doubt, noise) + square(kUpdateErrorPerJump * jump);
    surprise += square(found[i] - axes_[i].value) / (axes_[i].variance + variance) / 2;
    axes_[i].correct(found[i], variance);
    axes_[size].correct(found[size],
                        varianceOf(size, doubt, noise) + square(kSizeErrorPerJump * jump));
  }
  surprise_ = std::lerp(std::min(surprise, kMaxSurprise), surprise_, kSurpriseMemory);
  stepSeconds_ = std::exchange(seconds_, 0);
}

void BoxFilter::shift(Point offset, float seconds) {
  constexpr float kLeastSeconds = 0.1F;
  for (const auto& [i, length] : {std::pair(kAxisX, offset.x), std::pair(kAxisY, offset.y)}) {
    axes_[i].value += length;
    axes_[i].measured += length;
    axes_[i].rate += length * kCameraMomentum / std::max(seconds, kLeastSeconds);
  }
}

void BoxFilter::halt() {
  for (Axis& axis : axes_) axis.rate = 0;
}

void BoxFilter::holdSize() {
  axes_[kAxisWidth].rate = axes_[kAxisHeight].rate = 0;
}

void BoxFilter::rescale(float x, float y) {
  for (std::size_t i = 0; i < kAxes; ++i) axes_[i].rescale(i % 2 == 0 ? x : y);
  updateSides();
}

Box BoxFilter::box() const {
  return boxAround({axes_[kAxisX].value, axes_[kAxisY].value}, axes_[kAxisWidth].value,
                   axes_[kAxisHeight].value);
}

Box BoxFilter::bestBox(float doubt, const BoxNoise& noise) const {
  // Sizes tell the detector's jitter from real motion best, since they change least.
  const float jitter = doubt * (noise.jitter[kAxisWidth] + noise.jitter[kAxisHeight]) / 2;
  const float share = 1 / (1 + square(jitter / kEvenJitter));
  const auto best = [&](std::size_t i) {
    return std::lerp(axes_[i].value, axes_[i].measured, share);
  };
  return boxAround({best(kAxisX), best(kAxisY)}, best(kAxisWidth), best(kAxisHeight));
}

Box BoxFilter::reach() const {
  constexpr float kDeviations = 3;
  const auto span = [&](std::size_t i) {
    return axes_[i + kAxisWidth].value + 2 * kDeviations * std::sqrt(axes_[i].variance);
  };
  return boxAround({axes_[kAxisX].value, axes_[kAxisY].value}, span(kAxisX), span(kAxisY));
}

float BoxFilter::logLikelihood(const Box& box, float doubt, const BoxNoise& noise) const {
  const BoxVector found = vectorOf(box);
  const auto ofPair = [&](std::size_t first, float errorPerJump) {
    float distance = 0;
    float spread = 1;
    for (const std::size_t i : {first, first + 1}) {
      const std::size_t size = kAxisWidth + i % 2;
      const float variance = axes_[i].variance + varianceOf(i, doubt, noise) +
                             square(errorPerJump * (found[size] - axes_[size].value));
      distance += square(found[i] - axes_[i].value) / variance;
      spread *= variance / square(sides_[i]);
    }
    return -((kDegreesOfFreedom + 2) * std::log(1 + distance / kDegreesOfFreedom) +
             std::log(spread)) /
           2;
  };
  return ofPair(kAxisX, kCentreErrorPerJump) + kSizeWeight * ofPair(kAxisWidth, 0);
}

Residuals BoxFilter::residualsOf(const Box& box, float doubt) const {
  const BoxVector found = vectorOf(box);
  const float steps = stepSeconds_ > 0 ? seconds_ / stepSeconds_ : 1;
  // Three detections' errors add up in the distance of one from the line through the others.
  const float errors = doubt * std::sqrt(1 + square(1 + steps) + square(steps));
  Residuals residuals{};
  for (std::size_t i = 0; i < kAxes; ++i) {
    const Axis& axis = axes_[i];
    residuals.jitter[i] =
        std::abs(found[i] - axis.measured - steps * axis.measuredStep) / sides_[i] / errors;
    residuals.lag[i] = (found[i] - axis.value) * axis.error > 0 ? 1 : -1;
  }
  return residuals;
}

float BoxFilter::uncertainty() const {
  return std::sqrt(axes_[kAxisX].variance / square(sides_[kAxisX]) +
                   axes_[kAxisY].variance / square(sides_[kAxisY]));
}

BoxVector BoxFilter::rates() const {
  BoxVector rates{};
  for (std::size_t i = 0; i < kAxes; ++i) rates[i] = axes_[i].rate / sides_[i];
  return rates;
}

}  // namespace vidette

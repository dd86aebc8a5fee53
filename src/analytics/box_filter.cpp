#include "analytics/box_filter.hpp"

#include <cmath>

namespace vidette {
namespace {

// Standard deviations, in longer sides of the box and in seconds.
constexpr float kSureNoise = 0.015F;
constexpr float kUnsureNoise = 0.2F;  // Added at a confidence of 0.
constexpr float kSizeNoiseFactor = 1.5F;
constexpr float kInitialSpeed = 1.5F;
constexpr float kInitialGrowth = 0.07F;
constexpr float kDrift = 0.03F;
constexpr float kAcceleration = 0.4F;
constexpr float kSizeDrift = 0.12F;
constexpr float kSizeAcceleration = 0.03F;
// A box whose size jumps is cut off or merged with a neighbour, which also moves its centre.
constexpr float kJumpNoise = 0.7F;
constexpr float kSizeJumpNoise = 1.5F;
constexpr float kUsualSurprise = 0.8F;
constexpr float kSurpriseMemory = 0.7F;
constexpr float kCameraMomentum = 0.3F;
constexpr float kLeastCameraSeconds = 0.1F;

float square(float value) {
  return value * value;
}

}  // namespace

void BoxFilter::Axis::predict(float seconds, float drift, float acceleration) {
  value += rate * seconds;
  variance += seconds * (2 * covariance + seconds * rateVariance + drift +
                         acceleration * seconds * seconds / 3);
  covariance += seconds * (rateVariance + acceleration * seconds / 2);
  rateVariance += seconds * acceleration;
}

void BoxFilter::Axis::correct(float measured, float noise) {
  const float gain = variance / (variance + noise);
  const float rateGain = covariance / (variance + noise);
  const float error = measured - value;
  value += gain * error;
  rate += rateGain * error;
  rateVariance = std::max(rateVariance - rateGain * covariance, 0.0F);
  covariance *= 1 - gain;
  variance *= 1 - gain;
}

void BoxFilter::Axis::rescale(float factor) {
  const float squared = square(factor);
  *this = {value * factor, rate * factor, variance * squared, covariance * squared,
           rateVariance * squared};
}

BoxFilter::BoxFilter(const Box& box, float confidence)
    : x_{box.center().x}, y_{box.center().y}, width_{box.width}, height_{box.height} {
  const Noise noise = noiseOf(box, confidence);
  x_.variance = noise.x;
  y_.variance = noise.y;
  width_.variance = noise.width;
  height_.variance = noise.height;
  x_.rateVariance = y_.rateVariance = square(kInitialSpeed * scale());
  width_.rateVariance = height_.rateVariance = square(kInitialGrowth * scale());
}

float BoxFilter::scale() const {
  constexpr float kLeast = 16;  // Below this, a detector's error no longer shrinks with the box.
  return std::max({width_.value, height_.value, kLeast});
}

BoxFilter::Noise BoxFilter::noiseOf(const Box& box, float confidence) const {
  const float position = square(scale() * (kSureNoise + kUnsureNoise * (1 - confidence)));
  const float size = position * square(kSizeNoiseFactor);
  const float widthJump = box.width - width_.value;
  const float heightJump = box.height - height_.value;
  return {position + square(kJumpNoise * widthJump), position + square(kJumpNoise * heightJump),
          size + square(kSizeJumpNoise * widthJump), size + square(kSizeJumpNoise * heightJump)};
}

void BoxFilter::predict(float seconds) {
  const float agility = square(scale() * std::max(surprise_ / kUsualSurprise, 1.0F));
  for (Axis* axis : {&x_, &y_}) {
    axis->predict(seconds, agility * square(kDrift), agility * square(kAcceleration));
  }
  for (Axis* axis : {&width_, &height_}) {
    if (axis->value + axis->rate * seconds < axis->value / 2) axis->rate = 0;
    axis->predict(seconds, square(scale() * kSizeDrift), square(scale() * kSizeAcceleration));
  }
}

void BoxFilter::correct(const Box& box, float confidence) {
  constexpr float kMaxSurprise = 30;
  surprise_ =
      std::lerp(std::min(distance(box, confidence), kMaxSurprise), surprise_, kSurpriseMemory);
  const Noise noise = noiseOf(box, confidence);
  x_.correct(box.center().x, noise.x);
  y_.correct(box.center().y, noise.y);
  width_.correct(box.width, noise.width);
  height_.correct(box.height, noise.height);
}

void BoxFilter::shift(Point offset, float seconds) {
  const float rate = kCameraMomentum / std::max(seconds, kLeastCameraSeconds);
  x_.value += offset.x;
  y_.value += offset.y;
  x_.rate += offset.x * rate;
  y_.rate += offset.y * rate;
}

void BoxFilter::halt() {
  for (Axis* axis : {&x_, &y_, &width_, &height_}) axis->rate = 0;
}

void BoxFilter::rescale(float x, float y) {
  x_.rescale(x);
  width_.rescale(x);
  y_.rescale(y);
  height_.rescale(y);
}

Box BoxFilter::box() const {
  return boxAround({x_.value, y_.value}, width_.value, height_.value);
}

float BoxFilter::distance(const Box& box, float confidence) const {
  const Noise noise = noiseOf(box, confidence);
  return square(box.center().x - x_.value) / (x_.variance + noise.x) +
         square(box.center().y - y_.value) / (y_.variance + noise.y);
}

Box BoxFilter::reach(float distance) const {
  return boxAround({x_.value, y_.value}, width_.value + 2 * std::sqrt(distance * x_.variance),
                   height_.value + 2 * std::sqrt(distance * y_.variance));
}

}  // namespace vidette

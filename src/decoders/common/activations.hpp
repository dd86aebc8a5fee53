#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace vidette {

/// From 0 to 1, whatever a broken model gives.
inline float unit(float value) {
  return value > 0 ? std::min(value, 1.0F) : 0;
}

inline float sigmoid(float logit) {
  return 1 / (1 + std::exp(-logit));
}

/// The logit below which the sigmoid is surely less than `probability`.
inline float logitFloor(float probability) {
  constexpr float kSlack = 1e-3F;
  return std::log(probability / (1 - probability)) - kSlack;
}

inline void softmax(std::span<const float> logits, std::vector<float>& probabilities) {
  probabilities.assign(logits.begin(), logits.end());
  if (logits.empty()) return;
  const float largest = std::ranges::max(logits);
  float sum = 0;
  for (float& value : probabilities) sum += value = std::exp(value - largest);
  for (float& value : probabilities) value /= sum;
}

}  // namespace vidette

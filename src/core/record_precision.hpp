#pragma once

#include <cmath>

#include "core/objects.hpp"

// A record keeps hundredths of a pixel, and four decimals of a score. All that is worked out from
// results uses those values, so that working it out again from the records gives the same.

namespace vidette {

inline double roundTo(double value, double steps) {
  return std::isfinite(value) ? std::round(value * steps) / steps + 0.0 : 0.0;  // + 0.0 undoes -0.
}

inline double recordedPixels(double value) {
  return roundTo(value, 100);
}

inline double recordedFraction(float value) {
  return roundTo(value, 10000);
}

inline Box recorded(const Box& box) {
  const auto pixels = [](float value) { return static_cast<float>(recordedPixels(value)); };
  return {pixels(box.x), pixels(box.y), pixels(box.width), pixels(box.height)};
}

/// For an upright scene.
inline void roundAsRecorded(Scene& scene) {
  const auto round = [](float& value) { value = static_cast<float>(recordedFraction(value)); };
  const auto roundFindings = [&](auto& holder) {
    round(holder.textConfidence);
    for (Classification& found : holder.classifications) round(found.confidence);
  };
  roundFindings(scene);
  if (scene.utcNs) scene.utcNs = (*scene.utcNs + 500'000) / 1'000'000 * 1'000'000;
  forEachObject(scene.objects, [&](Object& object) {
    object.box = recorded(object.box);
    round(object.confidence);
    round(object.angle);
    roundFindings(object);
  });
}

}  // namespace vidette

#include "analytics/turns.hpp"

#include <algorithm>

#include "core/mapping.hpp"

namespace vidette {

std::vector<Orientation> turnsOf(Orientation stated) {
  const auto mirrors = [](Orientation orientation) {
    const auto [transpose, flipX, flipY] = stepsOf(orientation);
    return transpose != (flipX != flipY);
  };
  using enum Orientation;
  std::vector<Orientation> turns{stated};
  for (const Orientation other : {Upright, Rotate90, Rotate180, Rotate270, FlipHorizontal,
                                  FlipVertical, Transpose, Transverse}) {
    if (other != stated && mirrors(other) == mirrors(stated)) turns.push_back(other);
  }
  return turns;
}

std::size_t mergeTurns(std::span<Scene> scenes) {
  // Most pictures are the way up that they say, and each turn has weak false boxes of its own.
  constexpr float kHeadStart = 1.25F;
  constexpr float kSure = 0.5F;
  constexpr float kCovered = 0.8F;
  std::vector<float> sureness(scenes.size());
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    for (const Object& object : scenes[i].objects) {
      if (object.confidence >= kSure)
        sureness[i] += object.confidence * object.confidence * (i == 0 ? kHeadStart : 1);
    }
  }
  const std::size_t best = std::ranges::max_element(sureness) - sureness.begin();
  Scene& kept = scenes[best];
  const auto keepMissing = [&](std::vector<Object>& objects, float least) {
    for (Object& object : objects) {
      const auto covers = [&](const Object& other) {
        return other.classId == object.classId && shareIn(object.box, other.box) > kCovered;
      };
      if (object.confidence >= least && std::ranges::none_of(kept.objects, covers))
        kept.candidates.push_back(std::move(object));
    }
  };
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    if (i != best) keepMissing(scenes[i].objects, i != 0 && sureness[best] > 0 ? kSure : 0);
  }
  if (best != 0) keepMissing(scenes[0].candidates, 0);
  return best;
}

}  // namespace vidette

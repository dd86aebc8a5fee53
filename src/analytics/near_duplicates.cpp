#include "analytics/near_duplicates.hpp"

#include <cstdlib>

#include "preprocess/rgb_copy.hpp"

namespace vidette {

bool NearDuplicates::Likeness::resembles(const Likeness& other) const {
  constexpr int kChangedLevels = 24;
  constexpr float kChangedShare = 0.05F;
  constexpr float kFreshShare = 0.25F;
  if (tiny.size != other.tiny.size) return false;
  float changed = 0;
  for (std::size_t i = 0; i < tiny.rgb.size(); ++i)
    changed += std::abs(tiny.rgb[i] - other.tiny.rgb[i]) > kChangedLevels ? 1 : 0;
  const auto fresh = std::ranges::count_if(objects, [&](const auto& own) {
    return std::ranges::none_of(other.objects, [&](const auto& known) {
      return known.first == own.first && iou(known.second, own.second) > 0.5F;
    });
  });
  return changed < kChangedShare * static_cast<float>(tiny.rgb.size()) &&
         static_cast<float>(fresh) <= kFreshShare * static_cast<float>(objects.size());
}

bool NearDuplicates::admit(const Image& picture, const Scene& scene) {
  constexpr std::size_t kRemembered = 256;
  Likeness likeness{shrunkTo(picture.picture(), {48, 48})};
  for (const Object& own : scene.objects) likeness.objects.emplace_back(own.label, own.box);
  if (std::ranges::any_of(admitted_,
                          [&](const Likeness& known) { return likeness.resembles(known); }))
    return false;
  admitted_.push_front(std::move(likeness));
  if (admitted_.size() > kRemembered) admitted_.pop_back();
  return true;
}

}  // namespace vidette

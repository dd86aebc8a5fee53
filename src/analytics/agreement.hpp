#pragma once

#include <algorithm>

#include "core/rect.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// How much of one run's results another run has too.
struct Agreement {
  std::uint64_t wanted = 0;  ///< Boxes, and best classes of whole frames.
  std::uint64_t kept = 0;
  std::uint64_t added = 0;

  /// A box is kept if one of its class overlaps it by half.
  void add(const Scene& reference, const Scene& other) {
    const auto isIn = [](const Object& object, const Scene& scene) {
      return std::ranges::any_of(scene.objects, [&](const Object& own) {
        return own.label == object.label && iou(own.box, object.box) >= 0.5F;
      });
    };
    wanted += reference.objects.size();
    for (const Object& object : reference.objects) kept += isIn(object, other) ? 1 : 0;
    for (const Object& object : other.objects) added += isIn(object, reference) ? 0 : 1;
    if (reference.classifications.empty()) return;
    ++wanted;
    if (!other.classifications.empty() &&
        other.classifications[0].label == reference.classifications[0].label)
      ++kept;
  }

  /// Nothing if the reference found nothing.
  std::optional<double> share() const {
    return wanted > 0 ? std::optional(static_cast<double>(kept) / static_cast<double>(wanted))
                      : std::nullopt;
  }
};

}  // namespace vidette

#pragma once

#include <algorithm>

#include "analytics/outline.hpp"
#include "vidette/job.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// The least score and size that a stage asks of each class.
class ClassLimits {
 public:
  ClassLimits() = default;
  /// Throws UsageError.
  explicit ClassLimits(const Stage& stage);

  bool empty() const { return confidences_.empty() && sizes_.empty(); }
  /// The classes that it names.
  std::vector<std::string> names() const;
  bool isLargeEnough(const Object& object, const Box& box, Size upright) const;
  /// Nothing if the stage's own threshold holds.
  std::optional<float> confidenceFor(const Object& object) const;
  /// For a model's fresh results. What scores too little becomes a candidate, and what is too
  /// small is set aside. Both are still hidden.
  void apply(Scene& found, Size upright) const;

 private:
  struct Limit {
    std::vector<std::string> name;  ///< Empty for all classes.
    Coordinate least;
  };

  static const Limit* limitFor(const std::vector<Limit>& limits, const Object& object);

  std::vector<Limit> confidences_;
  std::vector<Limit> sizes_;
};

/// Takes objects out of a scene's results. They are still hidden, and their tracks may come back.
template <typename Unwanted>
void setAsideIf(Scene& scene, const Unwanted& isUnwanted) {
  for (std::vector<Object>* objects : {&scene.objects, &scene.candidates}) {
    const auto first =
        std::stable_partition(objects->begin(), objects->end(),
                              [&](const Object& object) { return !isUnwanted(object); });
    for (auto object = first; object != objects->end(); ++object) {
      if (object->trackingId) scene.hiddenTracks.push_back(*object->trackingId);
      scene.setAside.push_back(std::move(*object));
    }
    objects->erase(first, objects->end());
  }
}

}  // namespace vidette

#pragma once

#include "core/rect.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Keeps a box where it was in the frame before, for as long as it has hardly moved.
class Stabilizer {
 public:
  /// May be called several times for a frame.
  void steady(std::vector<Object>& objects) {
    constexpr float kHardlyMoved = 0.7F;
    for (Object& object : objects) {
      const auto same = std::ranges::find_if(before_, [&](const Seen& seen) {
        return seen.label == object.label && iou(seen.box, object.box) > kHardlyMoved;
      });
      if (same != before_.end()) object.box = same->box;
      now_.push_back({object.label, object.box});
    }
  }

  void endFrame() {
    before_.swap(now_);
    now_.clear();
  }

 private:
  struct Seen {
    std::string label;
    Box box;
  };

  std::vector<Seen> before_;
  std::vector<Seen> now_;
};

}  // namespace vidette

#pragma once

#include <functional>

#include "core/rect.hpp"
#include "draw/overlay.hpp"
#include "draw/secret_memory.hpp"
#include "gst/support/picture_file.hpp"

namespace vidette {

/// Maps the pixels of the frame in hand.
using MapFrame = std::function<std::unique_ptr<VideoFrame>()>;

/// Cuts pictures out of one input's frames, with whatever the job hides hidden.
class SnapshotTaker {
 public:
  explicit SnapshotTaker(HidingStyle hiding) : hiding_(std::move(hiding)) {}

  /// Call it with every frame's upright scene, before the others.
  void see(const Scene& scene);
  /// With a margin around it.
  Image ofObject(const Object& object, const MapFrame& frame) const;
  /// The whole frame, with one object marked.
  Image ofFrame(const Object& marked, const MapFrame& frame);
  Image cut(const Box& box, const MapFrame& frame) const;

 private:
  HidingStyle hiding_;
  SecretMemory memory_;
  std::vector<Secret> secrets_;
  Overlay overlay_;
};

}  // namespace vidette

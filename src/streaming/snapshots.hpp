#pragma once

#include <functional>

#include "core/rect.hpp"
#include "draw/overlay.hpp"
#include "draw/secret_memory.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {

/// Maps the pixels of the frame in hand.
using MapFrame = std::function<std::unique_ptr<VideoFrame>()>;

struct Snapshot {
  Size size{};
  std::vector<std::uint8_t> rgb{};

  void write(const std::string& path) const;
};

/// Cuts pictures out of one input's frames, with whatever the job hides hidden.
class SnapshotTaker {
 public:
  explicit SnapshotTaker(HidingStyle hiding) : hiding_(std::move(hiding)) {}

  /// Call it with every frame's upright scene, before the next two.
  void see(const Scene& scene);
  /// With a margin around it.
  Snapshot ofObject(const Object& object, const MapFrame& frame) const;
  /// The whole frame, with one object marked.
  Snapshot ofFrame(const Object& marked, const MapFrame& frame);

 private:
  Snapshot cut(const Box& box, const MapFrame& frame) const;

  HidingStyle hiding_;
  SecretMemory memory_;
  std::vector<Secret> secrets_;
  Overlay overlay_;
};

}  // namespace vidette

#pragma once

#include <functional>
#include <memory>

#include "core/rect.hpp"
#include "draw/hidden_shapes.hpp"
#include "draw/overlay.hpp"
#include "draw/secret_memory.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// Maps the pixels of the frame in hand.
using MapFrame = std::function<std::shared_ptr<const ImageView>()>;

/// Cuts pictures out of one input's frames, with whatever the job hides hidden.
class SnapshotTaker {
 public:
  /// `start` is that of the paths that it saves to.
  SnapshotTaker(HidingStyle hiding, std::string start)
      : hiding_(std::move(hiding)), start_(std::move(start)) {}

  /// Call it with every frame's upright scene, before the others.
  void see(const Scene& scene);
  /// Those of the frame that was seen last.
  const std::vector<Secret>& secrets() const { return secrets_; }
  /// Whether it hides classes, and has seen none of them but as a weak candidate.
  bool foundNothing() const { return begun_ && hiding_.hasClasses() && !found_; }
  /// With a margin around it.
  Image ofObject(const Object& object, const MapFrame& frame) const;
  /// The whole frame, with the objects, shapes and text of `marked` drawn on it.
  Image ofFrame(Scene marked, const MapFrame& frame);
  Image cut(const Box& box, const MapFrame& frame) const;
  /// Gives the path.
  std::string save(const Image& picture, const std::string& name) const;

 private:
  HidingStyle hiding_;
  std::string start_;
  bool begun_ = false;
  bool found_ = false;
  SecretMemory memory_;
  FixedAreas fixed_;
  std::vector<Secret> secrets_;
  Overlay overlay_;
};

}  // namespace vidette

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vidette/export.h"
#include "vidette/geometry.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

struct Classification {
  std::string stage{};
  std::string label{};
  int classId = -1;  ///< -1 where the producer gave none.
  float confidence = 0;

  bool operator==(const Classification&) const = default;
};

struct Keypoint {
  std::string name{};
  Point position{};
  float confidence = 0;

  bool operator==(const Keypoint&) const = default;
};

struct Object {
  int id = -1;  ///< Unique in its frame. -1 until the scene is attached to one.
  std::string stage{};
  std::string label{};
  int classId = -1;      ///< -1 where the producer gave none.
  float confidence = 0;  ///< 0 to 1.
  Box box{};
  float angle = 0;  ///< Clockwise radians about the centre of the box.
  std::optional<std::uint64_t> trackingId{};
  std::int64_t trackedSinceNs = 0;       ///< When the track began. Only with a trackingId.
  bool predicted = false;                ///< The tracker supplied the box, not a model.
  std::optional<std::uint32_t> color{};  ///< 0xRRGGBBAA.
  std::vector<Classification> classifications{};
  std::vector<Keypoint> keypoints{};
  std::vector<Object> objects{};  ///< Children, in the frame's coordinates.

  bool operator==(const Object&) const = default;
};

/// Everything known about one frame, in the pixels of the picture that `size` describes.
struct Scene {
  std::string source{};
  std::uint64_t generation = 0;  ///< Rises on a seek, which restarts `sequence`.
  std::uint64_t sequence = 0;
  std::optional<std::int64_t> ptsNs{};  ///< Stream time.
  Size size{};
  Orientation orientation = Orientation::Upright;
  bool inferred = false;  ///< The first model ran on this frame.
  std::vector<Object> objects{};
  /// Boxes that scored between 0.1 and the threshold. Only a tracker should use them.
  std::vector<Object> candidates{};
  std::vector<Classification> classifications{};

  bool operator==(const Scene&) const = default;
};

/// The same scene in the pixels of the upright picture.
VIDETTE_API Scene upright(Scene scene);

/// The scene's result record: one line of JSON, in upright pixels, without a line end.
VIDETTE_API std::string toJson(const Scene& scene);

}  // namespace vidette

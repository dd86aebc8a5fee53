#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "vidette/export.h"
#include "vidette/grid.hpp"
#include "vidette/tensor.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.
// Colours are 0xRRGGBBAA, confidences run from 0 to 1, and a class id of -1 means none.

namespace vidette {

/// Decoder results that have no member of their own, such as a face's yaw.
using Extra = std::map<std::string, std::variant<bool, std::int64_t, double, std::string>>;

struct Classification {
  std::string stage{};
  std::string label{};
  int classId = -1;
  float confidence = 0;
  std::optional<std::uint32_t> color{};
  Extra extra{};

  bool operator==(const Classification&) const = default;
};

struct Keypoint {
  std::string name{};
  Point position{};
  float confidence = 0;
  std::optional<std::uint32_t> color{};

  bool operator==(const Keypoint&) const = default;
};

/// A line of a skeleton, between two indices of an object's keypoints.
struct Link {
  int from = 0;
  int to = 0;

  bool operator==(const Link&) const = default;
};

/// The region of an object that a chained model ran on.
struct Crop {
  std::string stage{};
  Box box{};
  float angle = 0;

  bool operator==(const Crop&) const = default;
};

/// A semantic segmentation map: a class for each cell.
struct Segmentation {
  static constexpr std::uint16_t kNone = 0xFFFF;

  Grid<std::uint16_t> cells{};  ///< Each an index into `classes`, or kNone.
  /// The classes that occur. Each one's confidence is the fraction of cells that it covers.
  std::vector<Classification> classes{};

  bool operator==(const Segmentation&) const = default;
};

struct DepthMap {
  Grid<float> cells{};                  ///< In the model's own units. For most, nearer is larger.
  std::vector<std::uint32_t> colors{};  ///< A colour scale, from the lowest value to the highest.

  bool operator==(const DepthMap&) const = default;
};

/// The output of a super-resolution model.
struct Enlargement {
  std::vector<Grid<std::uint32_t>> tiles{};  ///< Colours. Where they overlap, the later counts.
  bool lumaOnly = false;                     ///< The tiles are grey. The frame has the colour.

  bool operator==(const Enlargement&) const = default;
};

using SharedTensor = std::shared_ptr<const OwnedTensor>;

struct Object {
  int id = -1;  ///< Unique in its frame. -1 until the scene is attached to one.
  std::string stage{};
  std::string label{};
  int classId = -1;
  float confidence = 0;
  Box box{};
  float angle = 0;  ///< Clockwise radians about the centre of the box.
  std::optional<std::uint64_t> trackingId{};
  std::int64_t trackedSinceNs = 0;  ///< When the track began. Only with a trackingId.
  bool predicted = false;           ///< The tracker supplied the box, not a model.
  std::optional<std::uint32_t> color{};
  std::vector<Classification> classifications{};
  std::vector<Keypoint> keypoints{};
  std::vector<Object> objects{};  ///< Children, in the frame's coordinates.
  std::vector<Link> links{};
  /// Instance mask. A pixel in the box belongs to the object if the interpolated value is above 0.
  Grid<float> mask{};
  std::string text{};
  float textConfidence = 0;
  std::vector<float> embedding{};  ///< L2-normalised.
  Segmentation segmentation{};
  DepthMap depth{};
  std::vector<SharedTensor> tensors{};
  std::vector<Crop> crops{};
  Extra extra{};
  std::optional<Box> firstBox{};  ///< Its track's first box. Set only when the track gets its id.
  std::vector<std::string> zones{};  ///< Names of the zones that it is in.
  bool stationary = false;
  std::optional<float> speedKmh{};  ///< Ground speed, once it has been measured well enough.

  bool operator==(const Object&) const = default;
};

/// Something that happened. It comes with the scene in which it ended.
struct Event {
  std::string id{};  ///< The same whenever the same input is run the same way.
  /// sound, word, crossing, enter, leave, dwell, occupancy, stationary, rule, online or offline.
  std::string type{};
  std::string stage{};
  std::string label{};
  int classId = -1;
  float confidence = 0;  ///< The highest during the event.
  std::int64_t startNs = 0;
  std::int64_t endNs = 0;
  std::string name{};       ///< Name of the line, zone or rule.
  std::string direction{};  ///< For a crossing: "in" or "out".
  std::optional<std::uint64_t> trackingId{};
  std::optional<std::uint64_t> count{};  ///< The new occupancy, or how many tracks met a rule.
  std::string snapshot{};                ///< A picture's path.
  std::string reason{};                  ///< Why a source is offline.
  std::string directionName{};           ///< The line's own name for `direction`.
  std::string from{};                    ///< For "enter": the track's previous zone.
  std::optional<float> speedKmh{};
  std::string clip{};  ///< A video's path.

  bool operator==(const Event&) const = default;
};

/// A line or a polygon, with its running counts.
struct ZoneState {
  std::string name{};
  std::vector<Point> points{};  ///< Two for a line.
  std::vector<Point> arrow{};   ///< For a line: tail and tip of the "in" direction's arrow.
  std::uint64_t in = 0;         ///< Crossings, or entries.
  std::uint64_t out = 0;
  std::uint64_t occupancy = 0;
  std::vector<std::string> directions{};  ///< A line's names for in and out, if it has them.

  bool operator==(const ZoneState&) const = default;
};

/// Everything known about one frame, in the pixels of the picture that `size` describes, or about
/// one window of sound.
struct Scene {
  std::string source{};
  std::uint64_t generation = 0;  ///< Rises on a seek or a reconnection, which restarts `sequence`.
  std::uint64_t sequence = 0;
  std::optional<std::int64_t> ptsNs{};  ///< Stream time.
  Size size{};
  Orientation orientation = Orientation::Upright;
  bool inferred = false;  ///< The first model ran on this frame.
  std::vector<Object> objects{};
  /// Boxes that scored between 0.1 and the threshold. They are for tracking and hiding only.
  std::vector<Object> candidates{};
  std::vector<Classification> classifications{};
  std::optional<std::int64_t> durationNs{};  ///< Only for sound.
  std::string text{};
  float textConfidence = 0;
  std::vector<float> embedding{};
  Segmentation segmentation{};
  DepthMap depth{};
  Enlargement enlargement{};
  std::vector<SharedTensor> tensors{};  ///< The outputs of a model that is not decoded.
  std::vector<Event> events{};
  std::string custom{};                       ///< An application's own JSON object, as text.
  std::vector<Object> setAside{};             ///< Removed by vdtfilter, which can restore them.
  std::vector<std::uint64_t> hiddenTracks{};  ///< Ids of lost tracks that may be found again.
  std::vector<ZoneState> zones{};
  std::optional<std::int64_t> utcNs{};  ///< When it arrived, since 1970. Only for a live source.
  bool background = false;              ///< A keyframe that was analysed on its own.

  bool operator==(const Scene&) const = default;
};

/// The same scene in the pixels of the upright picture.
VIDETTE_API Scene upright(Scene scene);

struct RecordOptions {
  bool bulk = false;  ///< Write out masks, maps, embeddings and tensors, not only their sizes.
};

/// The scene's result record: one line of JSON, in upright pixels, without a line end.
VIDETTE_API std::string toJson(const Scene& scene, const RecordOptions& options = {});

}  // namespace vidette

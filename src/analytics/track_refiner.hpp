#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/timeline.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A second pass over a whole file's tracks, which knows what the tracker could not: what came
/// next. It joins tracks that continue one another, and fills short gaps.
class TrackRefiner {
 public:
  /// One box of a track, in upright pixels.
  struct Sample {
    std::int64_t frame;
    double seconds;
    Box box;
    float confidence;
    bool carried;  ///< Over a frame without inference.
  };

  struct Track {
    int classId;
    std::string label;
    std::vector<Sample> samples{};
  };

  /// Takes a scene that has been through the tracker. Frames must rise.
  void add(const Scene& scene, std::int64_t frame);
  /// Gives the frames that have boxes, in order, with what a MOT row needs. A joined track has the
  /// id of its first part.
  void finish(const std::function<void(const Scene&, std::int64_t frame)>& take);

 private:
  void join();

  std::map<std::uint64_t, Track> tracks_;
  Timeline timeline_;
};

}  // namespace vidette

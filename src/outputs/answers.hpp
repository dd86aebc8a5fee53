#pragma once

#include "job/inputs.hpp"
#include "outputs/snapshots.hpp"
#include "outputs/track_table.hpp"

namespace vidette {

/// Makes one input's rows of counts and tracks, and its snapshots.
class Answers {
 public:
  using Write = std::function<void(const std::string& path, const std::string& rows)>;

  /// `labels` are counted even if none is seen.
  Answers(const Input& input, const std::vector<std::string>& labels, Write write);

  /// Gives the events of rules their snapshots.
  void take(Scene& scene, const MapFrame& frame);
  /// Of the frame that was taken last.
  Image crop(const Box& box, const MapFrame& frame) const { return snapshots_.cut(box, frame); }
  /// The source is offline, so its tracks and its period end here.
  void breakOff();
  void finish();

 private:
  struct Followed {
    TrackStory story{};
    Image best{};
    float quality = 0;
    std::int64_t aliveNs = 0;
  };

  void follow(const Scene& scene, const MapFrame& frame);
  void endTracks(std::int64_t aliveBeforeNs);

  const Input& input_;
  const Outputs& outputs_;
  Write write_;
  CountTable counts_;
  SnapshotTaker snapshots_;
  std::map<std::uint64_t, Followed> tracks_;
  Timeline timeline_;
  StartTime start_;
  std::string snapshotStart_;
  bool begun_ = false;
  bool live_ = false;
};

}  // namespace vidette

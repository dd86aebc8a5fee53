#pragma once

#include <set>

#include "analytics/class_limits.hpp"
#include "analytics/site_watch.hpp"
#include "core/open_tracks.hpp"

namespace vidette {

/// Removes all that lines, zones, rules and the ground added to a scene.
void forgetSite(Scene& scene);

/// Works one source's stored scenes out again, for another site and a narrower choice of objects.
/// With the settings that they were made with, it changes nothing.
class Recount {
 public:
  /// `stage` chooses among the objects. `still` is for the record of an image.
  Recount(const Stage& stage, Site site, std::optional<WallTime> start, bool still);

  void update(Scene& scene);
  /// What has been found odd about the shapes since the last call.
  std::vector<std::string> takeDoubts() { return watch_.takeDoubts(); }
  /// The labels and class ids that it has seen, at any depth.
  const std::set<std::pair<std::string, int>>& classes() const { return classes_; }
  /// Whether it has seen objects in a video for a while, and never a track.
  bool lacksTracks() const;

 private:
  bool isGoodEnough(const Object& object, Size frame) const;

  Stage stage_;
  ClassLimits limits_;
  SiteWatch watch_;
  bool still_;
  OpenTracks<bool> admitted_;
  std::set<std::pair<std::string, int>> classes_;
  bool sawTrack_ = false;
  std::uint64_t sureFrames_ = 0;  ///< In which something was sure enough to become a track.
};

}  // namespace vidette

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/job.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Tracks one stream's objects and watches its site, for frames that the application gets itself.
/// Use it from one thread at a time.
class VIDETTE_API SceneTracker {
 public:
  /// `startTime` is as in Source. Throws UsageError.
  explicit SceneTracker(const Site& site = {}, const std::string& startTime = "");
  ~SceneTracker();
  SceneTracker(const SceneTracker&) = delete;
  SceneTracker& operator=(const SceneTracker&) = delete;

  /// Adds ids, predicted boxes, zones, speeds and events. The scene needs its `ptsNs`, and
  /// `inferred` unless no detector saw it. With a site, it also needs its `size`.
  void update(Scene& scene);
  /// Warnings about the site since the last call, such as a zone outside the frame.
  std::vector<std::string> takeNotes();

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette

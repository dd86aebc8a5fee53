#pragma once

#include "core/open_tracks.hpp"
#include "core/thinned.hpp"
#include "draw/sketch.hpp"
#include "vidette/job.hpp"

namespace vidette {

/// Where one stream's objects have been, in bounded memory.
class TrackMap {
 public:
  /// It follows the point of a box that the site's shapes test.
  explicit TrackMap(const Site& site);
  TrackMap(const TrackMap&) = delete;
  TrackMap& operator=(const TrackMap&) = delete;

  /// Takes each upright scene.
  void add(const Scene& scene);
  /// Ends the paths that are under way.
  void breakOff() { open_.endAll(); }

  /// Colours the picture by the time that objects spent at each place.
  Image heatOver(Image picture) const;
  /// An even sample of the paths that have ended, each coloured by its heading.
  void drawPaths(Sketch& sketch) const;
  std::size_t pathsShown() const { return paths_.items().size(); }
  std::size_t pathsSeen() const { return paths_.seen(); }

 private:
  static constexpr int kCells = 160;  ///< Along each side.

  /// Points are shares of the frame, whose size may change.
  struct Path {
    Thinned<Point, 64> points{};
    Point last{};
  };

  bool foot_;
  std::vector<double> seconds_;  ///< For each cell.
  Timeline timeline_;
  Thinned<std::vector<Point>, 400> paths_;
  OpenTracks<Path> open_;
};

/// A plain grey picture, in place of a frame that cannot be had.
Image blankPicture(Size size);

}  // namespace vidette

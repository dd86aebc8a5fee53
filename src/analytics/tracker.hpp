#pragma once

#include <vector>

#include "analytics/assignment.hpp"
#include "analytics/box_filter.hpp"
#include "core/timeline.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Gives the objects of one stream their identities. It works online, in seconds, on boxes and,
/// where objects have them, embeddings.
class Tracker {
 public:
  /// Sets ids, smooths boxes, promotes the candidates that continue a track, and adds predicted
  /// boxes. It removes no object: one that is not yet a track stays without an id.
  /// `detected` is false for a frame that no detector saw. A scene of size 0 has no edges.
  void update(Scene& scene, bool detected);
  /// Nothing in the picture moves, so no track may drift on.
  void halt();

  bool hasTracks() const { return !tracks_.empty(); }

 private:
  struct Track {
    BoxFilter filter;
    Object last;  ///< As last detected.
    std::optional<std::uint64_t> id{};
    std::int64_t sinceNs = 0;
    float unseenSeconds = 0;
    float evidence = 0;  ///< The sum of its detections' confidences.
    int hits = 0;
    bool missed = false;  ///< By the latest detection.
    bool shown = true;
    bool justNamed = false;
    Box firstBox{};
    Box restingAt{};
    float restingSeconds = 0;
    std::vector<float> look{};    ///< A running mean of its embeddings.
    Object* detection = nullptr;  ///< In the scene being updated.

    /// It has stood for so long that it is more likely overlooked than gone.
    bool isParked() const;
    void remember(const Object& found);
  };

  void advance(const Scene& scene);
  void followCamera(const std::vector<Object*>& detections);
  std::vector<Pairing> match(const std::vector<Object*>& detections, bool weak) const;
  /// Returns the detections that no track took.
  std::vector<Object*> associate(std::vector<Object*> detections, bool weak);
  void judgeTracks(bool firstSight);
  bool isSecondGuess(const Track& track) const;
  float crowding(const Track& track) const;
  bool isBehindAnother(const Track& track) const;
  void report(Scene& scene);

  std::vector<Track> tracks_;
  Timeline timeline_;
  Size size_{};
  std::uint64_t generation_ = 0;
  std::uint64_t nextId_ = 1;
  float sinceDetectionSeconds_ = 0;
  bool firstSight_ = true;
};

}  // namespace vidette

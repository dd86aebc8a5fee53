#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "analytics/assignment.hpp"
#include "analytics/box_filter.hpp"
#include "analytics/track_conditions.hpp"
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
  /// An object or a candidate of the scene being updated.
  struct Detection {
    Box box;
    Object* object;
    std::shared_ptr<TrackConditions> conditions;
    float score;     ///< From 0 to 1.
    float logTrust;  ///< The log of the odds that it is real, against one with a usual score.
    float doubt;     ///< As for BoxFilter.
    bool mayStart;
  };

  struct Track {
    BoxFilter filter;
    std::shared_ptr<TrackConditions> conditions;
    Object last{};  ///< As last detected.
    std::optional<std::uint64_t> id{};
    std::int64_t sinceNs = 0;
    float ageSeconds = 0;  ///< At its last detection.
    float unseenSeconds = 0;
    float firstScore = 0;
    float score = 0;        ///< A running mean.
    float evidence = 0;     ///< The sum of the trust in its detections.
    float chanceFalse = 1;  ///< That none of its detections is of something that lasts.
    int hits = 0;
    int streak = 0;  ///< Hits since the last miss.
    bool lasted = false;
    bool shown = true;
    bool justNamed = false;
    Box firstBox{};
    Box restingAt{};
    float restingSeconds = 0;
    std::vector<float> look{};             ///< A running mean of its embeddings.
    const Detection* detection = nullptr;  ///< In the scene being updated.

    /// By the latest frame that a detector saw.
    bool isMissed() const { return streak == 0; }
    /// It has stood for so long that it is more likely overlooked than gone.
    bool isParked() const;
    float gainFrom(const Detection& found) const;
    /// `crowding` is how much the detection overlaps another track.
    void correct(float crowding);
    void remember();
    bool isWorthPredicting() const;
  };

  void advance(const Scene& scene);
  std::vector<Detection> detectionsOf(Scene& scene);
  std::shared_ptr<TrackConditions> conditionsFor(const Object& object);
  std::vector<Pairing> match(const std::vector<Detection>& detections) const;
  /// Returns whether the camera moved.
  bool followCamera(const std::vector<Detection>& detections, const std::vector<Pairing>& pairings);
  void correctTracks();
  void endTracks();
  void nameTracks(bool firstSight);
  bool isTwin(const Track& track) const;
  bool isPart(const Track& track) const;
  void report(Scene& scene);

  std::vector<Track> tracks_;
  std::map<std::pair<int, std::string>, std::shared_ptr<TrackConditions>>
      conditions_;  ///< By class.
  Timeline timeline_;
  Size size_{};
  std::uint64_t generation_ = 0;
  std::uint64_t nextId_ = 1;
  float sinceDetectionSeconds_ = 0;
  bool firstSight_ = true;
};

}  // namespace vidette

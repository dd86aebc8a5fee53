#pragma once

#include <map>
#include <utility>

#include "analytics/rule_watch.hpp"
#include "analytics/site_layout.hpp"
#include "analytics/speed.hpp"
#include "core/timeline.hpp"
#include "core/votes.hpp"

namespace vidette {

/// Turns one stream's tracks into crossings, visits, speeds and the firings of rules.
class SiteWatch {
 public:
  /// `start` dates a file, for rules with hours. Throws UsageError.
  explicit SiteWatch(Site site, std::optional<WallTime> start = {});

  const Site& site() const { return site_; }
  /// Goes on with another site. What has kept its name keeps its counts. A track stays in a zone
  /// for as long as it is inside, and one that a zone is drawn around has not entered it. Throws
  /// UsageError, and then changes nothing.
  void change(Site site);

  /// Sets aside the boxes in ignored areas. update() does so too.
  void ignore(Scene& scene);
  /// Adds events, running counts, and each object's zones and speed. `detected` is false for a
  /// frame that no detector saw. Without `tracked`, occupancy is of the frame's own boxes.
  void update(Scene& scene, bool detected, bool tracked);
  /// What has been found odd about the shapes since the last call.
  std::vector<std::string> takeDoubts() { return std::exchange(doubts_, {}); }

 private:
  struct Passage {
    std::optional<Point> last{};
    bool lastInside = false;
    bool settledInside = false;
    int through = 0;  ///< Steps in between the line's ends since it settled, less those out.
  };

  struct Visit {
    std::optional<std::int64_t> sinceNs{};
    bool dwelt = false;
    bool redrawn = false;  ///< The zone is new or has moved since the track was last seen.
  };

  struct Track {
    Votes<std::pair<std::string, int>> votes{};
    Event subject{};  ///< What all of its events say of it.
    std::int64_t seenNs = 0;
    std::int64_t aliveNs = 0;
    Box restingAt{};
    std::int64_t restingSinceNs = 0;
    bool stationary = false;
    std::vector<Passage> passages{};
    std::vector<Visit> visits{};
    std::string lastZone{};
    Speedometer speed{};
  };

  void layOut(const Site& site, Size size);
  /// A site that was empty has not been shown the frames, and so does not know their tracks.
  void adoptTracks(const Scene& scene);
  void observe(Track& track, const Object& object, const Box& box, const Scene& scene);
  void followLine(Track& track, std::size_t index, const Box& box);
  void followZone(Track& track, std::size_t index, const Box& box);
  void followRest(Track& track, const Box& box);
  void followRules(const RuleWatch::Sighting& sighting);
  void leave(Track& track, std::size_t index);
  void endTracks(std::int64_t aliveBeforeNs);
  std::vector<std::string> zonesOf(const Track& track) const;
  void updateOccupancy(const Scene& scene, bool tracked);
  Event& raise(Event subject, const char* type, const std::string& name, std::int64_t sinceNs);

  Site site_;
  std::optional<WallTime> start_;
  SiteLayout layout_;  ///< With the running counts.
  std::vector<RuleWatch> rules_;
  std::map<std::uint64_t, Track> tracks_;
  std::vector<Event> events_;  ///< Of the frame in hand.
  std::vector<std::string> doubts_;
  Timeline timeline_;
  Size size_{};
  std::uint64_t generation_ = 0;
  std::int64_t nowNs_ = 0;
  bool changed_ = false;
};

}  // namespace vidette

#pragma once

#include <map>

#include "analytics/outline.hpp"
#include "analytics/rules.hpp"
#include "core/timeline.hpp"
#include "core/votes.hpp"

namespace vidette {

/// Turns one stream's tracks into crossings, visits and the firings of rules.
class SiteWatch {
 public:
  /// Throws UsageError.
  explicit SiteWatch(Site site);

  /// Goes on with another site. What has kept its name keeps its counts, and a track stays in a
  /// zone for as long as it is inside. Throws UsageError, and then changes nothing.
  void change(Site site);

  /// Adds events, running counts and each object's zones. `detected` is false for a frame that no
  /// detector saw. Without `tracked`, occupancy is of the frame's own boxes.
  void update(Scene& scene, bool detected, bool tracked);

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
  };

  struct Attempt {
    RuleTimer timer{};
    bool fired = false;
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
    std::vector<Attempt> attempts{};
  };

  void layOut(Size size);
  void placeShapes();
  void observe(Track& track, const Object& object, const Box& box, const Scene& scene);
  void followLine(Track& track, std::size_t index, const Box& box);
  void followZone(Track& track, std::size_t index, const Box& box);
  void followRest(Track& track, const Box& box);
  void followRule(Track& track, std::size_t index, const Object& object, const Scene& scene);
  void leave(Track& track, std::size_t index);
  void endTracks(std::int64_t aliveBeforeNs);
  std::vector<std::string> zonesOf(const Track& track) const;
  void updateOccupancy(const Scene& scene, bool tracked);
  Event& raise(Event subject, const char* type, const std::string& name, std::int64_t sinceNs);

  Site site_;
  std::vector<ZoneState> lines_;  ///< In upright pixels, as are the next.
  std::vector<ZoneState> zones_;
  std::vector<std::optional<std::int64_t>> firedNs_;  ///< For each rule.
  std::map<std::uint64_t, Track> tracks_;
  std::vector<Event> events_;  ///< Of the frame in hand.
  Timeline timeline_;
  Size size_{};
  std::uint64_t generation_ = 0;
  std::int64_t nowNs_ = 0;
};

}  // namespace vidette

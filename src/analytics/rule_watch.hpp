#pragma once

#include <map>
#include <span>

#include "analytics/rules.hpp"
#include "analytics/schedule.hpp"

namespace vidette {

/// Decides when one rule fires, for one stream.
class RuleWatch {
 public:
  /// What is known of a track in a frame in which it was detected.
  struct Sighting {
    const Event& subject;
    const Object& object;
    const Scene& scene;
    std::span<const Event> news;  ///< Its crossings and entries in this frame.
  };

  explicit RuleWatch(Rule rule);

  const Rule& rule() const { return rule_; }
  /// Goes on with other conditions. A track that it has fired for does not fire it again.
  void change(Rule rule);
  /// After a seek or an outage.
  void restart();
  void forget(std::uint64_t track) { attempts_.erase(track); }

  /// Call it first for each frame. `start` dates time 0, and a rule with hours throws without it.
  void advance(std::int64_t nowNs, const Scene& scene, const std::optional<WallTime>& start);
  /// Each gives the event without its id, if the rule fires. The second is for a rule that counts,
  /// after all of the frame's tracks.
  std::optional<Event> observe(const Sighting& sighting);
  std::optional<Event> count();

 private:
  struct Attempt {
    RuleTimer timer{};
    bool fired = false;
    bool meets = false;  ///< When it was last detected.
  };

  bool isEligible(const Sighting& sighting) const;
  std::optional<Event> fire(Event subject, std::int64_t sinceNs);

  Rule rule_;
  std::vector<Schedule> schedules_;
  std::map<std::uint64_t, Attempt> attempts_;
  Attempt crowd_;
  std::int64_t crowdedNs_ = 0;  ///< When there last were enough.
  std::optional<std::int64_t> firedNs_;
  std::int64_t nowNs_ = 0;
  bool inHours_ = true;
};

}  // namespace vidette

#include "analytics/rule_watch.hpp"

#include <utility>

#include "core/objects.hpp"
#include "core/timeline.hpp"
#include "util/fail.hpp"

namespace vidette {

RuleWatch::RuleWatch(Rule rule) {
  change(std::move(rule));
}

void RuleWatch::change(Rule rule) {
  schedules_ = std::vector<Schedule>(rule.when.begin(), rule.when.end());
  rule_ = std::move(rule);
}

void RuleWatch::restart() {
  attempts_.clear();
  crowd_ = {};
  firedNs_.reset();
}

void RuleWatch::advance(std::int64_t nowNs, const Scene& scene,
                        const std::optional<WallTime>& start) {
  nowNs_ = nowNs;
  const auto isOn = [&](const Schedule& schedule) {
    if (scene.utcNs) return schedule.holds(*scene.utcNs);
    if (!start)
      fail<UsageError>(
          "the rule '", excerpt(rule_.name),
          "' has 'when', but the time of day in a file is unknown. Give it a start-time.");
    return schedule.holds(start->utcNs(schedule.zone()) + scene.ptsNs.value_or(0));
  };
  inHours_ = schedules_.empty() || std::ranges::any_of(schedules_, isOn);
}

bool RuleWatch::isEligible(const Sighting& sighting) const {
  return inHours_ && suits(sighting.subject, rule_.classes) &&
         (rule_.zone.empty() || std::ranges::count(sighting.object.zones, rule_.zone) > 0);
}

std::optional<Event> RuleWatch::observe(const Sighting& sighting) {
  Attempt& attempt = attempts_[sighting.subject.trackingId.value_or(0)];
  if (attempt.fired || !isEligible(sighting)) {
    attempt.meets = false;
    attempt.timer.reset();
    return std::nullopt;
  }
  attempt.meets = (rule_.fasterThanKmh == 0 || sighting.subject.speedKmh > rule_.fasterThanKmh) &&
                  hasRightParts(rule_, sighting.object, sighting.scene);
  if (!rule_.line.empty()) {
    const auto crossing = std::ranges::find_if(sighting.news, [&](const Event& event) {
      return event.name == rule_.line &&
             (rule_.direction.empty() || rule_.direction == event.direction ||
              rule_.direction == event.directionName);
    });
    return attempt.meets && crossing != sighting.news.end() ? fire(*crossing, nowNs_)
                                                            : std::nullopt;
  }
  if (rule_.atLeast > 0 || !attempt.timer.observe(attempt.meets, nowNs_, nsOf(rule_.seconds)))
    return std::nullopt;
  std::optional<Event> event = fire(sighting.subject, attempt.timer.sinceNs());
  attempt.fired = event.has_value();
  return event;
}

std::optional<Event> RuleWatch::count() {
  if (rule_.atLeast == 0) return std::nullopt;
  const auto count =
      std::ranges::count_if(attempts_, [](const auto& entry) { return entry.second.meets; });
  const bool crowded = inHours_ && count >= rule_.atLeast;
  if (crowded) crowdedNs_ = nowNs_;
  // A count that wavers around the limit is one crowd.
  constexpr std::int64_t kCalmNs = 3 * kSecondNs;
  if (nowNs_ - crowdedNs_ > kCalmNs) crowd_.fired = false;
  if (!crowd_.timer.observe(crowded, nowNs_, nsOf(rule_.seconds)) || crowd_.fired)
    return std::nullopt;
  std::optional<Event> event = fire(
      {.label = rule_.classes.size() == 1 ? rule_.classes[0] : "", .confidence = 1, .count = count},
      crowd_.timer.sinceNs());
  crowd_.fired = event.has_value();
  return event;
}

std::optional<Event> RuleWatch::fire(Event subject, std::int64_t sinceNs) {
  if (firedNs_ && nowNs_ - *firedNs_ < nsOf(rule_.cooldownSeconds)) return std::nullopt;
  firedNs_ = nowNs_;
  subject.type = "rule";
  subject.name = rule_.name;
  subject.startNs = sinceNs;
  subject.endNs = nowNs_;
  return subject;
}

}  // namespace vidette

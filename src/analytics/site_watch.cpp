#include "analytics/site_watch.hpp"

#include <cmath>
#include <utility>

#include "analytics/class_limits.hpp"
#include "analytics/site.hpp"
#include "core/mapping.hpp"
#include "core/record_precision.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// How far past a line or an edge a box must be. A box's jitter grows with its size.
float hysteresisFor(const Box& box) {
  return std::max(0.25F * std::min(box.width, box.height), 2.0F);
}

/// The states of what was there `before`, in the order of what has the same names `after`.
/// `adapt` is called on each that is new or has moved.
template <typename State, typename Adapt>
std::vector<State> carried(const std::vector<State>& states, const std::vector<Zone>& before,
                           const std::vector<Zone>& after, const Adapt& adapt) {
  std::vector<State> kept;
  for (const Zone& zone : after) {
    const auto same = std::ranges::find(before, zone.name, &Zone::name);
    const bool known = same != before.end();
    kept.push_back(known ? states.at(same - before.begin()) : State{});
    if (!known || same->points != zone.points || same->foot != zone.foot ||
        same->classes != zone.classes)
      adapt(kept.back());
  }
  return kept;
}

void keepCounts(const std::vector<ZoneState>& before, std::vector<ZoneState>& after) {
  for (ZoneState& shape : after) {
    const auto same = std::ranges::find(before, shape.name, &ZoneState::name);
    if (same != before.end())
      std::tie(shape.in, shape.out, shape.occupancy) =
          std::tie(same->in, same->out, same->occupancy);
  }
}

/// The box as the record has it.
Box uprightBox(const Box& box, const Scene& scene) {
  return recorded(Mapping::toUpright(scene.orientation, scene.size)(box));
}

}  // namespace

SiteWatch::SiteWatch(Site site, std::optional<WallTime> start) : start_(std::move(start)) {
  change(std::move(site));
  changed_ = false;
}

void SiteWatch::change(Site site) {
  check(site);
  SiteLayout(site, size_).ignores({});
  for (auto& [id, track] : tracks_) {
    for (std::size_t i = 0; i < track.visits.size(); ++i) {
      if (std::ranges::count(site.zones, site_.zones[i].name, &Zone::name) == 0) leave(track, i);
    }
    // A line that has moved has not been crossed by what stood still.
    track.passages =
        carried(track.passages, site_.lines, site.lines, [](Passage& passage) { passage = {}; });
    track.visits =
        carried(track.visits, site_.zones, site.zones, [](Visit& visit) { visit.redrawn = true; });
    if (site.ground != site_.ground) track.speed = {};
  }
  std::vector<RuleWatch> earlier = std::exchange(rules_, {});
  for (const Rule& rule : site.rules) {
    const auto same = std::ranges::find(earlier, rule.name,
                                        [](const RuleWatch& watch) { return watch.rule().name; });
    rules_.push_back(same != earlier.end() ? *same : RuleWatch(rule));
    rules_.back().change(rule);
  }
  layOut(site, size_);
  site_ = std::move(site);
  changed_ = true;
}

void SiteWatch::adoptTracks(const Scene& scene) {
  std::vector<std::uint64_t> ids = scene.hiddenTracks;
  for (const Object& object : scene.objects) {
    if (object.trackingId && !object.firstBox) ids.push_back(*object.trackingId);
  }
  for (const std::uint64_t id : ids) {
    tracks_.try_emplace(id,
                        Track{.passages = std::vector<Passage>(site_.lines.size()),
                              .visits = std::vector(site_.zones.size(), Visit{.redrawn = true})});
  }
}

void SiteWatch::layOut(const Site& site, Size size) {
  SiteLayout layout(site, size);
  keepCounts(layout_.lines, layout.lines);
  keepCounts(layout_.zones, layout.zones);
  layout_ = std::move(layout);
  if (size != Size{}) doubts_ = doubtsAbout(site, size);
  if (std::exchange(size_, size) == size) return;
  // A change of size moves every box, and is no step of its object.
  for (auto& [id, track] : tracks_) {
    std::ranges::fill(track.passages, Passage{});
    track.speed = {};
  }
}

void SiteWatch::ignore(Scene& scene) {
  if (const Size size = uprightSize(scene.size, scene.orientation); size != size_)
    layOut(site_, size);
  if (layout_.ignored.empty()) return;
  setAsideIf(scene,
             [&](const Object& object) { return layout_.ignores(uprightBox(object.box, scene)); });
}

void SiteWatch::update(Scene& scene, bool detected, bool tracked) {
  const bool sought = std::exchange(generation_, scene.generation) != scene.generation;
  if (sought) timeline_ = {};
  const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
  nowNs_ = tick.timeNs;
  if (sought || tick.jumped) {
    endTracks(INT64_MAX);
    std::ranges::for_each(rules_, &RuleWatch::restart);
  }
  ignore(scene);
  if (std::exchange(changed_, false)) adoptTracks(scene);
  for (RuleWatch& rule : rules_) rule.advance(nowNs_, scene, start_);

  const std::vector<ZoneState>& zones = layout_.zones;
  for (Object& object : scene.objects) {
    const Box box = uprightBox(object.box, scene);
    if (!object.trackingId) {
      for (std::size_t i = 0; i < zones.size() && !tracked; ++i) {
        if (suits(object, site_.zones[i].classes) &&
            distanceOutside(zones[i].points, anchorOf(box, site_.zones[i].foot)) == 0)
          object.zones.push_back(zones[i].name);
      }
      continue;
    }
    Track& track = tracks_[*object.trackingId];
    track.aliveNs = nowNs_;
    track.passages.resize(site_.lines.size());
    track.visits.resize(zones.size());
    const std::size_t earlier = events_.size();
    // A predicted box may pass a line that its object stopped at.
    if (!object.predicted) observe(track, object, box, scene);
    std::ranges::move(zonesOf(track), std::back_inserter(object.zones));
    object.stationary = object.stationary || track.stationary;
    if (layout_.ground) object.speedKmh = track.speed.kmh();
    if (!object.predicted && !rules_.empty())
      followRules({track.subject, object, scene, std::span(events_).subspan(earlier)});
  }
  for (const std::uint64_t id : scene.hiddenTracks) {
    if (const auto track = tracks_.find(id); track != tracks_.end()) track->second.aliveNs = nowNs_;
  }
  if (detected) endTracks(nowNs_ - kTrackGraceNs);
  if (detected || tracked) updateOccupancy(scene, tracked);
  for (RuleWatch& rule : rules_) {
    if (std::optional<Event> event = detected ? rule.count() : std::nullopt)
      events_.push_back(std::move(*event));
  }

  for (Event& event : std::exchange(events_, {})) {
    event.id = eventIdOf(scene, concat(scene.sequence, "\n", event.type, "\n", event.name, "\n",
                                       event.trackingId.value_or(0)));
    scene.events.push_back(std::move(event));
  }
  Scene shapes{.zones = zones};
  shapes.zones.insert(shapes.zones.end(), layout_.lines.begin(), layout_.lines.end());
  mapObjects(shapes, Mapping::toUpright(scene.orientation, scene.size).inverse(), kEverywhere);
  std::ranges::move(shapes.zones, std::back_inserter(scene.zones));
}

void SiteWatch::observe(Track& track, const Object& object, const Box& box, const Scene& scene) {
  const bool isNew = !track.subject.trackingId;
  const auto confidence = static_cast<float>(recordedFraction(object.confidence));
  track.votes.add({object.label, object.classId}, confidence);
  if (layout_.ground) track.speed.observe(*layout_.ground, box, size_, nowNs_);
  const auto [label, classId] = track.votes.winner();
  track.subject = {.stage = object.stage,
                   .label = label,
                   .classId = classId,
                   .confidence = confidence,
                   .trackingId = object.trackingId,
                   .speedKmh = track.speed.kmh()};
  track.seenNs = nowNs_;
  for (std::size_t i = 0; i < track.passages.size(); ++i) {
    if (isNew && object.firstBox) followLine(track, i, uprightBox(*object.firstBox, scene));
    followLine(track, i, box);
  }
  for (std::size_t i = 0; i < track.visits.size(); ++i) followZone(track, i, box);
  if (site_.stationarySeconds > 0) followRest(track, box);
}

void SiteWatch::followLine(Track& track, std::size_t index, const Box& box) {
  Passage& passage = track.passages[index];
  ZoneState& line = layout_.lines[index];
  const Point point = anchorOf(box, site_.lines[index].foot);
  const float distance = distanceFromLine(line.points[0], line.points[1], point);
  const bool inside = distance > 0;
  if (!passage.last) {
    passage.settledInside = inside;
  } else if (inside != passage.lastInside &&
             passesBetween(line.points[0], line.points[1], *passage.last, point)) {
    passage.through += inside ? 1 : -1;
  }
  passage.last = point;
  passage.lastInside = inside;
  if (std::abs(distance) < hysteresisFor(box)) return;
  const bool crossed = std::exchange(passage.through, 0) * (inside ? 1 : -1) > 0;
  if (std::exchange(passage.settledInside, inside) == inside || !crossed ||
      !suits(track.subject, site_.lines[index].classes))
    return;
  ++(inside ? line.in : line.out);
  Event& crossing = raise(track.subject, "crossing", line.name, nowNs_);
  crossing.direction = inside ? "in" : "out";
  if (!line.directions.empty()) crossing.directionName = line.directions[inside ? 0 : 1];
}

void SiteWatch::followZone(Track& track, std::size_t index, const Box& box) {
  const Zone& zone = site_.zones[index];
  Visit& visit = track.visits[index];
  const float outside = distanceOutside(layout_.zones[index].points, anchorOf(box, zone.foot));
  const bool wasThere = std::exchange(visit.redrawn, false);
  if (outside > hysteresisFor(box)) return leave(track, index);
  if (!visit.sinceNs) {
    if (outside > 0 || !suits(track.subject, zone.classes)) return;
    visit.sinceNs = nowNs_;
    const std::string before = std::exchange(track.lastZone, zone.name);
    if (wasThere) return;
    ++layout_.zones[index].in;
    raise(track.subject, "enter", zone.name, nowNs_).from = before;
  }
  if (zone.dwellSeconds > 0 && nowNs_ - *visit.sinceNs >= nsOf(zone.dwellSeconds) &&
      !std::exchange(visit.dwelt, true))
    raise(track.subject, "dwell", zone.name, *visit.sinceNs);
}

void SiteWatch::leave(Track& track, std::size_t index) {
  const Visit visit = std::exchange(track.visits[index], {});
  if (!visit.sinceNs) return;
  ++layout_.zones[index].out;
  raise(track.subject, "leave", site_.zones[index].name, *visit.sinceNs).endNs = track.seenNs;
}

void SiteWatch::followRest(Track& track, const Box& box) {
  if (!staysAt(track.restingAt, box)) {
    track.restingAt = box;
    track.restingSinceNs = nowNs_;
    track.stationary = false;
  }
  if (nowNs_ - track.restingSinceNs < nsOf(site_.stationarySeconds) ||
      std::exchange(track.stationary, true))
    return;
  const std::vector<std::string> zones = zonesOf(track);
  raise(track.subject, "stationary", zones.empty() ? "" : zones.front(), track.restingSinceNs);
}

void SiteWatch::followRules(const RuleWatch::Sighting& sighting) {
  std::vector<Event> fired;  // Apart, since the sighting points into the others.
  for (RuleWatch& rule : rules_) {
    if (std::optional<Event> event = rule.observe(sighting)) fired.push_back(std::move(*event));
  }
  std::ranges::move(fired, std::back_inserter(events_));
}

void SiteWatch::endTracks(std::int64_t aliveBeforeNs) {
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    Track& track = entry->second;
    const bool ended = track.aliveNs < aliveBeforeNs;
    for (std::size_t i = 0; ended && i < track.visits.size(); ++i) leave(track, i);
    for (std::size_t i = 0; ended && i < rules_.size(); ++i) rules_[i].forget(entry->first);
    entry = ended ? tracks_.erase(entry) : std::next(entry);
  }
}

std::vector<std::string> SiteWatch::zonesOf(const Track& track) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < track.visits.size(); ++i) {
    if (track.visits[i].sinceNs) names.push_back(site_.zones[i].name);
  }
  return names;
}

void SiteWatch::updateOccupancy(const Scene& scene, bool tracked) {
  for (std::size_t i = 0; i < layout_.zones.size(); ++i) {
    ZoneState& zone = layout_.zones[i];
    const auto isIn = [&](const Object& object) {
      return std::ranges::count(object.zones, zone.name) > 0;
    };
    const auto visits = [&](const auto& entry) {
      return entry.second.visits[i].sinceNs.has_value();
    };
    const std::uint64_t count = tracked ? std::ranges::count_if(tracks_, visits)
                                        : std::ranges::count_if(scene.objects, isIn);
    if (std::exchange(zone.occupancy, count) != count)
      raise({.confidence = 1}, "occupancy", zone.name, nowNs_).count = count;
  }
}

Event& SiteWatch::raise(Event subject, const char* type, const std::string& name,
                        std::int64_t sinceNs) {
  subject.type = type;
  subject.name = name;
  subject.startNs = sinceNs;
  subject.endNs = nowNs_;
  return events_.emplace_back(std::move(subject));
}

}  // namespace vidette

#include "analytics/site_watch.hpp"

#include <cmath>
#include <utility>

#include "analytics/site.hpp"
#include "core/mapping.hpp"
#include "core/objects.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// How far past a line or an edge a box must be. A box's jitter grows with its size.
float hysteresisFor(const Box& box) {
  return std::max(0.25F * std::min(box.width, box.height), 2.0F);
}

Point anchorOf(const Zone& zone, const Box& box) {
  return {box.center().x, zone.foot ? box.bottom() : box.center().y};
}

template <typename Item>
bool suits(const Item& item, const std::vector<std::string>& classes) {
  return classes.empty() || isOneOf(item, classes);
}

std::int64_t nanoseconds(double seconds) {
  return std::llround(seconds * kSecondNs);
}

/// The states of what was there `before`, in the order of what has the same names `after`.
template <typename State, typename Named>
std::vector<State> carried(
    const std::vector<State>& states, const std::vector<Named>& before,
    const std::vector<Named>& after,
    std::type_identity_t<bool (*)(const Named&, const Named&)> alike = nullptr) {
  std::vector<State> kept(after.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    const auto same = std::ranges::find(after, before[i].name, &Named::name);
    if (same != after.end() && (alike == nullptr || alike(before[i], *same)))
      kept[same - after.begin()] = states[i];
  }
  return kept;
}

}  // namespace

SiteWatch::SiteWatch(Site site) : site_(std::move(site)), firedNs_(site_.rules.size()) {
  check(site_);
  for (const Zone& line : site_.lines) lines_.push_back({line.name});
  for (const Zone& zone : site_.zones) zones_.push_back({zone.name});
}

void SiteWatch::change(Site site) {
  SiteWatch next(std::move(site));
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    if (std::ranges::count(next.zones_, zones_[i].name, &ZoneState::name) > 0) continue;
    for (auto& [id, track] : tracks_) {
      if (i < track.visits.size()) leave(track, i);
    }
  }
  const Site& now = next.site_;
  for (auto& [id, track] : tracks_) {
    // A line that has moved has not been crossed by what stood still.
    track.passages = carried(
        track.passages, site_.lines, now.lines,
        [](const Zone& a, const Zone& b) { return a.points == b.points && a.foot == b.foot; });
    track.visits = carried(track.visits, site_.zones, now.zones);
    track.attempts = carried(track.attempts, site_.rules, now.rules);
  }
  firedNs_ = carried(firedNs_, site_.rules, now.rules);
  lines_ = carried(lines_, site_.lines, now.lines);
  zones_ = carried(zones_, site_.zones, now.zones);
  site_ = now;
  for (std::size_t i = 0; i < lines_.size(); ++i) lines_[i].name = now.lines[i].name;
  for (std::size_t i = 0; i < zones_.size(); ++i) zones_[i].name = now.zones[i].name;
  placeShapes();
}

void SiteWatch::update(Scene& scene, bool detected, bool tracked) {
  const bool sought = std::exchange(generation_, scene.generation) != scene.generation;
  if (sought) timeline_ = {};
  const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
  nowNs_ = tick.timeNs;
  if (sought || tick.jumped) {
    endTracks(INT64_MAX);
    std::ranges::fill(firedNs_, std::nullopt);
  }
  layOut(uprightSize(scene.size, scene.orientation));

  const Mapping toUpright = Mapping::toUpright(scene.orientation, scene.size);
  for (Object& object : scene.objects) {
    const Box box = toUpright(object.box);
    if (!object.trackingId) {
      for (std::size_t i = 0; i < zones_.size() && !tracked; ++i) {
        if (suits(object, site_.zones[i].classes) &&
            distanceOutside(zones_[i].points, anchorOf(site_.zones[i], box)) == 0)
          object.zones.push_back(zones_[i].name);
      }
      continue;
    }
    Track& track = tracks_[*object.trackingId];
    track.aliveNs = nowNs_;
    // A predicted box may pass a line that its object stopped at.
    if (!object.predicted) observe(track, object, box, scene);
    std::ranges::move(zonesOf(track), std::back_inserter(object.zones));
    object.stationary = object.stationary || track.stationary;
  }
  for (const std::uint64_t id : scene.hiddenTracks) {
    if (const auto track = tracks_.find(id); track != tracks_.end()) track->second.aliveNs = nowNs_;
  }
  if (detected) endTracks(nowNs_ - kTrackGraceNs);
  if (detected || tracked) updateOccupancy(scene, tracked);

  for (Event& event : std::exchange(events_, {})) {
    event.id = eventIdOf(scene, concat(scene.sequence, "\n", event.type, "\n", event.name, "\n",
                                       event.trackingId.value_or(0)));
    scene.events.push_back(std::move(event));
  }
  Scene shapes{.zones = zones_};
  shapes.zones.insert(shapes.zones.end(), lines_.begin(), lines_.end());
  mapObjects(shapes, toUpright.inverse(), kEverywhere);
  std::ranges::move(shapes.zones, std::back_inserter(scene.zones));
}

void SiteWatch::layOut(Size size) {
  if (std::exchange(size_, size) == size) return;
  placeShapes();
  // A change of size moves every box, and is no step of its object.
  for (auto& [id, track] : tracks_) std::ranges::fill(track.passages, Passage{});
}

void SiteWatch::placeShapes() {
  const Size size = size_;
  for (std::size_t i = 0; i < zones_.size(); ++i)
    zones_[i].points = Outline(site_.zones[i].points, false, "").in(size);
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const std::vector<Point>& ends = lines_[i].points =
        Outline(site_.lines[i].points, true, "").in(size);
    const Point middle = boundsOf(ends).center();
    const float reach = static_cast<float>(size.width + size.height) / 60 /
                        std::max(std::hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y), 1.0F);
    const Point inward{(ends[1].y - ends[0].y) * reach, (ends[0].x - ends[1].x) * reach};
    lines_[i].arrow = {{middle.x - inward.x, middle.y - inward.y},
                       {middle.x + inward.x, middle.y + inward.y}};
  }
}

void SiteWatch::observe(Track& track, const Object& object, const Box& box, const Scene& scene) {
  const bool isNew = !track.subject.trackingId;
  track.votes.add({object.label, object.classId}, object.confidence);
  const auto [label, classId] = track.votes.winner();
  track.subject = {.stage = object.stage,
                   .label = label,
                   .classId = classId,
                   .confidence = object.confidence,
                   .trackingId = object.trackingId};
  track.seenNs = nowNs_;
  track.passages.resize(lines_.size());
  track.visits.resize(zones_.size());
  track.attempts.resize(site_.rules.size());
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (isNew && object.firstBox)
      followLine(track, i, Mapping::toUpright(scene.orientation, scene.size)(*object.firstBox));
    followLine(track, i, box);
  }
  for (std::size_t i = 0; i < zones_.size(); ++i) followZone(track, i, box);
  if (site_.stationarySeconds > 0) followRest(track, box);
  for (std::size_t i = 0; i < site_.rules.size(); ++i) followRule(track, i, object, scene);
}

void SiteWatch::followLine(Track& track, std::size_t index, const Box& box) {
  Passage& passage = track.passages[index];
  ZoneState& line = lines_[index];
  const Point point = anchorOf(site_.lines[index], box);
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
  raise(track.subject, "crossing", line.name, nowNs_).direction = inside ? "in" : "out";
}

void SiteWatch::followZone(Track& track, std::size_t index, const Box& box) {
  const Zone& zone = site_.zones[index];
  Visit& visit = track.visits[index];
  const float outside = distanceOutside(zones_[index].points, anchorOf(zone, box));
  if (outside > hysteresisFor(box)) return leave(track, index);
  if (!visit.sinceNs) {
    if (outside > 0 || !suits(track.subject, zone.classes)) return;
    visit.sinceNs = nowNs_;
    ++zones_[index].in;
    raise(track.subject, "enter", zone.name, nowNs_);
  }
  if (zone.dwellSeconds > 0 && nowNs_ - *visit.sinceNs >= nanoseconds(zone.dwellSeconds) &&
      !std::exchange(visit.dwelt, true))
    raise(track.subject, "dwell", zone.name, *visit.sinceNs);
}

void SiteWatch::leave(Track& track, std::size_t index) {
  const Visit visit = std::exchange(track.visits[index], {});
  if (!visit.sinceNs) return;
  ++zones_[index].out;
  raise(track.subject, "leave", zones_[index].name, *visit.sinceNs).endNs = track.seenNs;
}

void SiteWatch::followRest(Track& track, const Box& box) {
  if (!staysAt(track.restingAt, box)) {
    track.restingAt = box;
    track.restingSinceNs = nowNs_;
    track.stationary = false;
  }
  if (nowNs_ - track.restingSinceNs < nanoseconds(site_.stationarySeconds) ||
      std::exchange(track.stationary, true))
    return;
  const std::vector<std::string> zones = zonesOf(track);
  raise(track.subject, "stationary", zones.empty() ? "" : zones.front(), track.restingSinceNs);
}

void SiteWatch::followRule(Track& track, std::size_t index, const Object& object,
                           const Scene& scene) {
  const Rule& rule = site_.rules[index];
  Attempt& attempt = track.attempts[index];
  if (attempt.fired || !suits(track.subject, rule.classes) ||
      (!rule.zone.empty() && std::ranges::count(zonesOf(track), rule.zone) == 0))
    return attempt.timer.reset();
  if (!attempt.timer.observe(hasRightParts(rule, object, scene), nowNs_, nanoseconds(rule.seconds)))
    return;
  std::optional<std::int64_t>& firedNs = firedNs_[index];
  if (firedNs && nowNs_ - *firedNs < nanoseconds(rule.cooldownSeconds)) return;
  firedNs = nowNs_;
  attempt.fired = true;
  raise(track.subject, "rule", rule.name, attempt.timer.sinceNs());
}

void SiteWatch::endTracks(std::int64_t aliveBeforeNs) {
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    Track& track = entry->second;
    const bool ended = track.aliveNs < aliveBeforeNs;
    for (std::size_t i = 0; ended && i < track.visits.size(); ++i) leave(track, i);
    entry = ended ? tracks_.erase(entry) : std::next(entry);
  }
}

std::vector<std::string> SiteWatch::zonesOf(const Track& track) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < track.visits.size(); ++i) {
    if (track.visits[i].sinceNs) names.push_back(zones_[i].name);
  }
  return names;
}

void SiteWatch::updateOccupancy(const Scene& scene, bool tracked) {
  for (ZoneState& zone : zones_) {
    const auto isIn = [&](const Object& object) {
      return std::ranges::count(object.zones, zone.name) > 0;
    };
    const std::uint64_t count =
        tracked ? zone.in - zone.out : std::ranges::count_if(scene.objects, isIn);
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

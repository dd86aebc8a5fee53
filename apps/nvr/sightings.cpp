#include "nvr/sightings.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

namespace vidette::nvr {
namespace {

constexpr const char* kObjectType = "object";
/// Longer than a tracker looks for what it has lost.
constexpr std::int64_t kGoneNs = 5 * kNsPerSecond;
constexpr std::int64_t kSparseNs = 750 * kNsPerMs;
constexpr int kMissesForgiven = 3;

float overlapOf(const Box& a, const Box& b) {
  const float both = std::max(std::min(a.right(), b.right()) - std::max(a.x, b.x), 0.0F) *
                     std::max(std::min(a.bottom(), b.bottom()) - std::max(a.y, b.y), 0.0F);
  return both / std::max(a.area() + b.area() - both, 1.0F);
}

double rounded(double value) {
  return std::round(value * 1000) / 1000;
}

/// On whole pixels, and inside the frame.
Box grown(const Box& box, float margin, Size frame) {
  const auto x = [&](float at) {
    return std::clamp(std::round(at), 0.0F, static_cast<float>(frame.width));
  };
  const auto y = [&](float at) {
    return std::clamp(std::round(at), 0.0F, static_cast<float>(frame.height));
  };
  const Point corner{x(box.x - margin), y(box.y - margin)};
  return {corner.x, corner.y, x(box.right() + margin) - corner.x,
          y(box.bottom() + margin) - corner.y};
}

Json detailsOf(const Event& event) {
  Json details{{"event_id", event.id}};
  if (event.trackingId) details["tracking_id"] = *event.trackingId;
  if (!event.direction.empty()) details["direction"] = event.direction;
  if (!event.directionName.empty()) details["direction_name"] = event.directionName;
  if (!event.from.empty()) details["from"] = event.from;
  if (event.speedKmh) details["speed_kmh"] = std::round(100.0 * *event.speedKmh) / 100;
  if (event.count) details["count"] = *event.count;
  if (!event.reason.empty()) details["reason"] = event.reason;
  return details;
}

}  // namespace

bool Sightings::View::forget(const std::string& label, const Box& box) {
  const auto known = std::ranges::find_if(untracked, [&](const auto& entry) {
    return entry.first.label == label && overlapOf(entry.first.box, box) > 0.6F;
  });
  if (known == untracked.end()) return false;
  untracked.erase(known);
  return true;
}

Sightings::Sightings(Catalog& catalog, SearchIndex& people, SearchIndex& things, const NvrJob& job,
                     const Tell& tell)
    : catalog_(catalog),
      people_(people),
      things_(things),
      leastPersonHeight_(job.leastPersonHeight),
      tracks_(job.job.track),
      worker_(tell) {}

Sightings::~Sightings() {
  for (auto& [camera, view] : views_) endTracks(view, INT64_MAX);
}

void Sightings::take(const Result& result) {
  const Scene& scene = result.scene;
  if (!scene.utcNs) return;
  storeEvents(result);
  View& view = views_[scene.source];
  // Ids start again with the analysis, and what is still in its place is no news.
  if (scene.sequence == 0 || !result.crop) {
    for (const auto& [id, track] : view.tracks) {
      if (track.seenNs == view.lastNs) view.untracked.emplace_back(track.last, 0);
    }
    endTracks(view, INT64_MAX);
  }
  if (!scene.inferred || !result.crop) return;
  // A track is named at its second detection. When frames are far apart, there may be none.
  const bool sparse = scene.sequence > 0 && *scene.utcNs - view.lastNs > kSparseNs;
  const bool awaitsTracks = tracks_ && !scene.background && !sparse;
  view.lastNs = *scene.utcNs;
  std::erase_if(view.untracked, [](auto& entry) { return entry.second > kMissesForgiven; });
  for (auto& [object, misses] : view.untracked) ++misses;
  for (const Object& object : scene.objects) {
    if (object.trackingId) {
      const auto [track, isNew] = view.tracks.try_emplace(*object.trackingId);
      if (isNew)
        track->second.stored = view.forget(object.label, object.firstBox.value_or(object.box));
      follow(result, object, track->second);
    } else if (!object.predicted && !awaitsTracks) {
      noteUntracked(result, object, view);
    }
  }
  for (const std::uint64_t id : scene.hiddenTracks) {
    if (const auto track = view.tracks.find(id); track != view.tracks.end())
      track->second.lastNs = view.lastNs;
  }
  endTracks(view, view.lastNs - kGoneNs);
}

Sightings::Shot Sightings::shoot(const Result& result, const Object& object) const {
  const Scene& scene = result.scene;
  const Box inner = grown(object.box, 0, scene.size);
  const Box outer = grown(object.box, 0.08F * std::max(inner.width, inner.height), scene.size);
  const double width = scene.size.width;
  const double height = scene.size.height;
  Json details{{"confidence", rounded(object.confidence)},
               {"box",
                {rounded(inner.x / width), rounded(inner.y / height), rounded(inner.width / width),
                 rounded(inner.height / height)}}};
  if (object.trackingId) details["tracking_id"] = *object.trackingId;
  if (!object.text.empty()) details["text"] = object.text;
  Shot shot{.event = {.camera = scene.source,
                      .utcNs = scene.utcNs.value_or(0),
                      .type = kObjectType,
                      .label = object.label,
                      .details = textOf(details)},
            .isTallPerson = strcasecmp(object.label.c_str(), "person") == 0 &&
                            inner.height >= leastPersonHeight_ * height};
  if (inner.area() < 1) return shot;
  shot.image = std::make_shared<Image>(result.crop(outer));
  const std::size_t stride = std::size_t{3} * shot.image->size.width;
  shot.tight = {&shot.image->rgb.at(static_cast<std::size_t>(inner.y - outer.y) * stride +
                                    3 * static_cast<std::size_t>(inner.x - outer.x)),
                {static_cast<int>(inner.width), static_cast<int>(inner.height)},
                stride};
  return shot;
}

void Sightings::storeEvents(const Result& result) {
  const Scene& scene = result.scene;
  for (const Event& event : scene.events) {
    if (event.type == "occupancy") continue;  // It repeats what enter and leave say.
    // An analysis that starts again says so too.
    if ((event.type == "online" || event.type == "offline") &&
        std::exchange(views_[scene.source].connection, event.type) == event.type)
      continue;
    const auto object = std::ranges::find(scene.objects, event.trackingId, &Object::trackingId);
    Shot shot = event.trackingId && object != scene.objects.end() && result.crop
                    ? shoot(result, *object)
                    : Shot{};
    Json details = shot.event.details.empty() ? Json::object() : Json::parse(shot.event.details);
    details.update(detailsOf(event));
    if (!shot.image && event.type == "rule" && result.crop)
      shot.image = std::make_shared<Image>(result.crop(
          {0, 0, static_cast<float>(scene.size.width), static_cast<float>(scene.size.height)}));
    shot.event = {.camera = scene.source,
                  .utcNs = scene.utcNs.value_or(0),
                  .type = event.type,
                  .name = event.name,
                  .label = event.label,
                  .details = textOf(details)};
    store(std::move(shot));
  }
}

// A sighting waits a little for a good view, but not so long that it is no longer news.
void Sightings::follow(const Result& result, const Object& object, Track& track) {
  constexpr float kWorthACopy = 1.1F;
  const Scene& scene = result.scene;
  track.seenNs = track.lastNs = scene.utcNs.value_or(0);
  track.last = {.label = object.label, .box = object.box};
  if (track.stored || object.predicted) return;
  if (track.detections++ == 0) track.firstNs = track.lastNs;
  const Box& box = object.box;
  const bool whole = std::min({box.x, box.y, static_cast<float>(scene.size.width) - box.right(),
                               static_cast<float>(scene.size.height) - box.bottom()}) > 2;
  const bool alone = std::ranges::none_of(scene.objects, [&](const Object& other) {
    return &other != &object && overlapOf(other.box, box) > 0.1F;
  });
  const float quality =
      object.confidence * std::sqrt(box.area()) * (whole ? 1 : 0.5F) * (alone ? 1 : 0.5F);
  if (quality > kWorthACopy * track.quality) {
    track.best = shoot(result, object);
    track.quality = quality;
    track.whole = whole && alone;
  }
  track.stored = track.lastNs - track.firstNs >= (track.whole ? 2 : 6) * kNsPerSecond;
  if (track.stored) store(std::exchange(track.best, {}));
}

// What stays in its place, such as a parked car, is one sighting even if it is missed now and then.
void Sightings::noteUntracked(const Result& result, const Object& object, View& view) {
  constexpr std::size_t kMaxKnown = 1024;
  if (!view.forget(object.label, object.box)) store(shoot(result, object));
  view.untracked.emplace_back(Object{.label = object.label, .box = object.box}, 0);
  if (view.untracked.size() > kMaxKnown) view.untracked.erase(view.untracked.begin());
}

void Sightings::endTracks(View& view, std::int64_t seenBeforeNs) {
  std::erase_if(view.tracks, [&](const auto& entry) {
    const Track& track = entry.second;
    if (track.lastNs < seenBeforeNs && !track.stored && track.quality > 0) store(track.best);
    return track.lastNs < seenBeforeNs;
  });
}

void Sightings::store(Shot shot) {
  constexpr int kThumbnailSide = 256;
  if (!worker_.hasRoom()) shot.image.reset();  // It still counts without its picture.
  const std::size_t bytes = shot.image ? shot.image->rgb.size() : 0;
  worker_.give(bytes, [this, shot = std::move(shot)] {
    StoredEvent event = shot.event;
    event.id =
        catalog_.addEvent(event, shot.image ? toJpeg(shot.image->picture(), kThumbnailSide) : "");
    if (!shot.image || event.type != kObjectType) return;
    if (shot.isTallPerson) people_.add(event, shot.image, shot.tight);
    things_.add(event, shot.image, shot.image->picture());
  });
}

}  // namespace vidette::nvr

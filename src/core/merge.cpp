#include "core/merge.hpp"

#include "core/objects.hpp"
#include "core/rect.hpp"

namespace vidette {
namespace {

/// Ids are given in each branch anew, and a tracker or a scaler moves a box a little.
bool isSame(const Object& a, const Object& b) {
  constexpr float kLeastOverlap = 0.3F;
  return a.id == b.id && a.stage == b.stage && a.label == b.label &&
         iou(a.box, b.box) > kLeastOverlap;
}

template <typename Item, typename Same = std::equal_to<>>
void addMissing(std::vector<Item>& own, std::vector<Item>& others, Same same = {}) {
  const auto had = std::ssize(own);
  for (Item& other : others) {
    if (std::none_of(own.begin(), own.begin() + had,
                     [&](const Item& item) { return same(item, other); }))
      own.push_back(std::move(other));
  }
  others.clear();
}

void mergeObject(Object& own, Object other);

template <typename Own, typename Other>
void mergeFindings(Own& own, Other& other) {
  const auto had = std::ssize(own.objects);
  std::vector<Object> added;
  for (Object& object : other.objects) {
    const auto end = own.objects.begin() + had;
    const auto twin = std::find_if(own.objects.begin(), end,
                                   [&](const Object& known) { return isSame(known, object); });
    if (twin != end) {
      mergeObject(*twin, std::move(object));
    } else {
      added.push_back(std::move(object));
    }
  }
  forEachObject(added, [](Object& object) { object.id = -1; });
  addMissing(own.classifications, other.classifications);
  addMissing(own.tensors, other.tensors);
  Scene rest;
  rest.objects = std::move(added);
  rest.text = std::move(other.text);
  rest.textConfidence = other.textConfidence;
  rest.embedding = std::move(other.embedding);
  rest.segmentation = std::move(other.segmentation);
  rest.depth = std::move(other.depth);
  absorb(own, std::move(rest));
}

void mergeObject(Object& own, Object other) {
  if (!own.trackingId) {
    own.trackingId = other.trackingId;
    own.trackedSinceNs = other.trackedSinceNs;
    own.firstBox = other.firstBox;
  }
  addMissing(own.zones, other.zones);
  own.stationary = own.stationary || other.stationary;
  if (!own.speedKmh) own.speedKmh = other.speedKmh;
  addMissing(own.crops, other.crops,
             [](const Crop& a, const Crop& b) { return a.stage == b.stage; });
  own.extra.merge(other.extra);
  mergeFindings(own, other);
}

}  // namespace

void merge(Scene& scene, Scene branch) {
  addMissing(scene.candidates, branch.candidates, isSame);
  addMissing(scene.events, branch.events);
  addMissing(scene.hiddenTracks, branch.hiddenTracks);
  addMissing(scene.zones, branch.zones,
             [](const ZoneState& a, const ZoneState& b) { return a.name == b.name; });
  if (!branch.enlargement.tiles.empty()) scene.enlargement = std::move(branch.enlargement);
  if (!branch.custom.empty()) scene.custom = std::move(branch.custom);
  mergeFindings(scene, branch);
}

void merge(Object& object, Scene branch) {
  mergeFindings(object, branch);
}

}  // namespace vidette

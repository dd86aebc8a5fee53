#pragma once

#include <algorithm>

#include "core/labels.hpp"
#include "util/text.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Calls `visit` on every object of a tree, parents before their children.
template <typename Objects, typename Visit>
void forEachObject(Objects& objects, const Visit& visit) {
  for (auto& object : objects) {
    visit(object);
    forEachObject(object.objects, visit);
  }
}

/// Whether an object's label, in any case, or its class id is among the names.
template <typename Item>
bool isOneOf(const Item& object, const std::vector<std::string>& names) {
  return !namesOfClass(object.label, object.classId, names).empty();
}

/// The same, but that no names mean any class.
template <typename Item>
bool suits(const Item& item, const std::vector<std::string>& classes) {
  return classes.empty() || isOneOf(item, classes);
}

/// Moves a model's results into the scene or the object that it was shown.
template <typename Holder>
void absorb(Holder& holder, Scene found) {
  const auto append = [](auto& from, auto& to) { std::ranges::move(from, std::back_inserter(to)); };
  append(found.objects, holder.objects);
  append(found.classifications, holder.classifications);
  append(found.tensors, holder.tensors);
  if (!found.text.empty()) {
    holder.text = std::move(found.text);
    holder.textConfidence = found.textConfidence;
  }
  if (!found.embedding.empty()) holder.embedding = std::move(found.embedding);
  if (!found.segmentation.cells.empty()) holder.segmentation = std::move(found.segmentation);
  if (!found.depth.cells.empty()) holder.depth = std::move(found.depth);
  if constexpr (std::is_same_v<Holder, Scene>) {
    append(found.candidates, holder.candidates);
    append(found.setAside, holder.setAside);
    append(found.events, holder.events);
    append(found.enlargement.tiles, holder.enlargement.tiles);
    holder.enlargement.lumaOnly |= found.enlargement.lumaOnly;
  }
}

/// Null if there is none.
inline Object* findObject(Scene& scene, int id) {
  Object* found = nullptr;
  forEachObject(scene.objects, [&](Object& object) { found = object.id == id ? &object : found; });
  return found;
}

inline int nextObjectId(const Scene& scene) {
  int next = 0;
  for (const auto* objects : {&scene.objects, &scene.setAside})
    forEachObject(*objects, [&](const Object& object) { next = std::max(next, object.id + 1); });
  return next;
}

/// Gives an id to each object that has none.
inline void numberNewObjects(Scene& scene) {
  int next = nextObjectId(scene);
  forEachObject(scene.objects, [&](Object& object) {
    if (object.id < 0) object.id = next++;
  });
}

}  // namespace vidette

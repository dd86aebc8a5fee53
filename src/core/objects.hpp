#pragma once

#include <algorithm>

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

inline int nextObjectId(const Scene& scene) {
  int next = 0;
  forEachObject(scene.objects, [&](const Object& object) { next = std::max(next, object.id + 1); });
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

#include "analytics/rules.hpp"

#include <utility>

#include "core/objects.hpp"
#include "core/rect.hpp"

namespace vidette {
namespace {

/// Only a stage's best class counts: it may list the others too.
bool holds(const Object& object, const std::vector<std::string>& name) {
  const std::string* stage = nullptr;
  for (const Classification& found : object.classifications) {
    constexpr float kSure = 0.5F;
    const bool best = stage == nullptr || *stage != found.stage;
    if ((best || found.confidence >= kSure) && isOneOf(found, name)) return true;
    stage = &found.stage;
  }
  return std::ranges::any_of(
      object.objects, [&](const Object& part) { return isOneOf(part, name) || holds(part, name); });
}

/// One detector often finds both people and their helmets.
bool covers(const Object& object, const std::vector<std::string>& name, const Scene& scene) {
  return std::ranges::any_of(scene.objects, [&](const Object& other) {
    return &other != &object && intersection(other.box, object.box).area() > other.box.area() / 2 &&
           isOneOf(other, name);
  });
}

}  // namespace

bool hasRightParts(const Rule& rule, const Object& object, const Scene& scene) {
  const auto has = [&](const std::string& name) {
    return holds(object, {name}) || covers(object, {name}, scene);
  };
  return std::ranges::all_of(rule.with, has) && std::ranges::none_of(rule.without, has);
}

bool RuleTimer::observe(bool holds, std::int64_t nowNs, std::int64_t neededNs) {
  const std::int64_t stepNs = nowNs - std::exchange(lastNs_, nowNs);
  if (!holds) {
    constexpr int kDoubtParts = 5;
    doubtNs_ += stepNs;
    running_ = running_ && doubtNs_ <= neededNs / kDoubtParts;
    return false;
  }
  if (!std::exchange(running_, true)) {
    sinceNs_ = nowNs;
    doubtNs_ = 0;
  }
  return nowNs - sinceNs_ >= neededNs;
}

}  // namespace vidette

#include "analytics/rules.hpp"

#include <set>
#include <utility>

#include "core/objects.hpp"
#include "core/rect.hpp"

namespace vidette {
namespace {

/// Which of some names an object has among its classes and parts.
class FoundNames {
 public:
  FoundNames(const std::vector<std::string>& names, const Object& object, const Scene& scene)
      : names_(names) {
    if (names.empty()) return;
    addHeldBy(object);
    // One detector often finds both people and their helmets.
    for (const Object& other : scene.objects) {
      if (&other != &object && intersection(other.box, object.box).area() > other.box.area() / 2)
        add(other);
    }
  }

  std::size_t count() const { return places_.size(); }

 private:
  template <typename Item>
  void add(const Item& item) {
    for (const std::size_t place : namesOfClass(item.label, item.classId, names_))
      places_.insert(place);
  }

  /// Only a stage's best class counts: it may list the others too.
  void addHeldBy(const Object& object) {
    const std::string* stage = nullptr;
    for (const Classification& found : object.classifications) {
      constexpr float kSure = 0.5F;
      const bool best = stage == nullptr || *stage != found.stage;
      if (best || found.confidence >= kSure) add(found);
      stage = &found.stage;
    }
    for (const Object& part : object.objects) {
      add(part);
      addHeldBy(part);
    }
  }

  const std::vector<std::string>& names_;
  std::set<std::size_t> places_;
};

}  // namespace

bool hasRightParts(const Rule& rule, const Object& object, const Scene& scene) {
  return FoundNames(rule.with, object, scene).count() == rule.with.size() &&
         FoundNames(rule.without, object, scene).count() == 0;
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

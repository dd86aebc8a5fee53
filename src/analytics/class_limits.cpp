#include "analytics/class_limits.hpp"

#include <cmath>
#include <utility>

#include "core/decoder_spec.hpp"
#include "core/objects.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// The class before the last '=', if there is one, and the value.
std::pair<std::vector<std::string>, std::string_view> classAndValue(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) return {{}, trim(text)};
  return {{std::string(trim(text.substr(0, equals)))}, trim(text.substr(equals + 1))};
}

}  // namespace

ClassLimits::ClassLimits(const Stage& stage) {
  // A decoder keeps nothing weaker.
  const float lowest = std::min(stage.confidence.value_or(1), kCandidateConfidence);
  for (const std::string& text : stage.classConfidences) {
    const auto [name, value] = classAndValue(text);
    const auto score = static_cast<float>(parseNumber(value).value_or(NAN));
    if (name.empty() || !(score >= lowest && score <= 1))
      fail<UsageError>("class-confidence has '", excerpt(text),
                       "'; expected a class and a score from ", lowest, " to 1, like person=0.5");
    confidences_.push_back({name, {score}});
  }
  for (const std::string& text : stage.minSizes) {
    const auto [name, value] = classAndValue(text);
    const Coordinate least = Coordinate::parse(value, "min-size");
    if (least.value < 0 || (!least.percent && least.value > 0 && least.value < 1))
      fail<UsageError>("min-size has '", excerpt(text),
                       "'; expected pixels, or a percentage like 5%");
    sizes_.push_back({name, least});
  }
}

std::vector<std::string> ClassLimits::names() const {
  std::vector<std::string> names;
  for (const auto* limits : {&confidences_, &sizes_}) {
    for (const Limit& limit : *limits) std::ranges::copy(limit.name, std::back_inserter(names));
  }
  return names;
}

const ClassLimits::Limit* ClassLimits::limitFor(const std::vector<Limit>& limits,
                                                const Object& object) {
  const Limit* ofAll = nullptr;
  for (const Limit& limit : limits) {
    if (limit.name.empty()) ofAll = &limit;
    if (isOneOf(object, limit.name)) return &limit;
  }
  return ofAll;
}

bool ClassLimits::isLargeEnough(const Object& object, const Box& box, Size upright) const {
  const Limit* limit = limitFor(sizes_, object);
  return limit == nullptr || std::max(box.width, box.height) >= limit->least.in(upright.height);
}

std::optional<float> ClassLimits::confidenceFor(const Object& object) const {
  const Limit* limit = limitFor(confidences_, object);
  return limit != nullptr ? std::optional(limit->least.value) : std::nullopt;
}

void ClassLimits::apply(Scene& found, Size upright) const {
  if (empty()) return;
  setAsideIf(found,
             [&](const Object& object) { return !isLargeEnough(object, object.box, upright); });
  std::array before{std::exchange(found.objects, {}), std::exchange(found.candidates, {})};
  for (std::vector<Object>& objects : before) {
    for (Object& object : objects) {
      const std::optional<float> least = confidenceFor(object);
      const bool passes = least ? object.confidence >= *least : &objects == before.data();
      (passes ? found.objects : found.candidates).push_back(std::move(object));
    }
  }
}

}  // namespace vidette

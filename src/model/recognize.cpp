#include "model/recognize.hpp"

#include <algorithm>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

void addOnce(std::vector<std::string>& names, std::string_view name) {
  if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
}

std::string knownFamilies() {
  std::vector<std::string> names;
  for (const Family& family : families()) addOnce(names, family.name);
  return join(names);
}

Recognition asNamed(const Evidence& evidence, const std::string& name, const std::string& origin) {
  std::vector<std::string> layouts;
  for (const Family& family : families()) {
    if (family.name != name) continue;
    if (FamilyMatch match = family.match(evidence); match.level != FamilyMatch::Level::No)
      return {&family, match};
    layouts.emplace_back(family.outputs);
  }
  fail("the model gives ", describe(evidence.outputs), ", but ", origin, " says that it is ", name,
       ", which gives ", join(layouts, ", or "));
}

Recognition fromOutputs(const Evidence& evidence, bool sound, const Fact<std::string>& task) {
  std::vector<Recognition> possible;
  std::vector<std::string> candidates;
  for (const Family& family : families()) {
    if (family.onlyByName || family.defaults.sound.has_value() != sound) continue;
    if (task.value && *task.value != nameOf(family.task)) continue;
    const FamilyMatch match = family.match(evidence);
    if (match.level == FamilyMatch::Level::No) continue;
    addOnce(candidates, family.name);
    possible.push_back({&family, match});
  }
  const auto levelOf = [](const Recognition& found) { return found.match.level; };
  std::ranges::stable_sort(possible, std::greater{}, levelOf);
  if (!possible.empty() && std::ranges::count(possible, levelOf(possible[0]), levelOf) == 1 &&
      (levelOf(possible[0]) > FamilyMatch::Level::Possible || task.value)) {
    return possible[0];
  }
  if (candidates.empty()) {
    fail("the model ", sound ? "takes no picture, so it was tried on sound, and " : "", "gives ",
         describe(evidence.outputs),
         task.value ? " for " + *task.value + " (from " + task.origin + ")" : "",
         ", which fits no known family. For its outputs as they are, use the module raw.");
  }
  fail("the model gives ", describe(evidence.outputs), ", which could be ",
       join(candidates, " or "), ". Say which in a model-info file, such as {\"family\": \"",
       candidates.front(), "\"}.");
}

}  // namespace

const External* namedExternal(const Description& facts) {
  const std::string name = facts.family.value.value_or("");
  const bool builtIn = std::ranges::count(families(), name, &Family::name) > 0;
  return !builtIn || facts.family.origin == kModuleOption ? findExternal(name) : nullptr;
}

const Family* namedFamily(const Description& facts) {
  if (const External* external = namedExternal(facts)) return &external->family;
  const auto found = std::ranges::find(families(), facts.family.value.value_or(""), &Family::name);
  return found != families().end() ? &*found : nullptr;
}

void requireKnownFamily(const Description& facts) {
  if (!facts.family.value || namedFamily(facts) != nullptr) return;
  fail(facts.family.origin, " names the family '", *facts.family.value,
       "'; expected a module on VIDETTE_MODULE_PATH, or one of ", knownFamilies());
}

Recognition recognize(Evidence evidence, bool sound, Description& facts) {
  requireKnownFamily(facts);
  if (const External* external = namedExternal(facts)) {
    facts.task = {std::string(nameOf(external->task)), "its family"};
    return {&external->family, external->check(evidence), external->makeDecoder, external};
  }
  const auto countOf = [](const Fact<Labels>& labels) {
    return labels.value ? static_cast<int>(labels.value->names.size()) : 0;
  };
  Hints& hints = evidence.hints;
  hints.classCount = facts.classCount.value.value_or(countOf(facts.labels));
  hints.keypointCount = countOf(facts.keypoints);
  hints.anchors = facts.anchors.value.value_or(std::vector<float>{});
  hints.named = facts.family.value.has_value();
  Recognition found = facts.family.value
                          ? asNamed(evidence, *facts.family.value, facts.family.origin)
                          : fromOutputs(evidence, sound, facts.task);
  found.makeDecoder = DecoderMaker(found.family->match, found.match, evidence);
  facts.family.offer(std::string(found.family->name), "the outputs");
  if (facts.task.value != nameOf(found.family->task))
    facts.task = {std::string(nameOf(found.family->task)), "its family"};
  return found;
}

}  // namespace vidette

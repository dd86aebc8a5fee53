#include "model/recognize.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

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
    if (Fit fit = family.fit(evidence); fit.level != Fit::Level::No) return {&family, fit};
    layouts.emplace_back(family.outputs);
  }
  if (layouts.empty()) {
    fail(origin, " names the family '", name, "'; expected one of ", knownFamilies());
  }
  fail("the model gives ", describe(evidence.outputs), ", but ", origin, " says that it is ", name,
       ", which gives ", join(layouts, ", or "));
}

Recognition fromOutputs(const Evidence& evidence, const Fact<std::string>& task) {
  std::vector<Recognition> possible;
  std::vector<Recognition> likely;
  std::vector<std::string> candidates;
  for (const Family& family : families()) {
    if (task.value && *task.value != family.task) continue;
    const Fit fit = family.fit(evidence);
    if (fit.level == Fit::Level::No) continue;
    addOnce(candidates, family.name);
    possible.push_back({&family, fit});
    if (fit.level == Fit::Level::Likely) likely.push_back(possible.back());
  }
  if (likely.size() == 1) return likely.front();
  if (possible.size() == 1 && task.value) return possible.front();
  if (candidates.empty()) {
    fail("the model gives ", describe(evidence.outputs),
         task.value ? " for " + *task.value + " (from " + task.origin + ")" : "",
         ", which fits no known family (", knownFamilies(), ")");
  }
  fail("the model gives ", describe(evidence.outputs), ", which could be ",
       join(candidates, " or "), ". Say which in a model-info file, such as {\"family\": \"",
       candidates.front(), "\"}.");
}

}  // namespace

Recognition recognize(const Evidence& evidence, Description& facts) {
  Recognition found = facts.family.value
                          ? asNamed(evidence, *facts.family.value, facts.family.origin)
                          : fromOutputs(evidence, facts.task);
  facts.family.offer(std::string(found.family->name), "the outputs");
  if (facts.task.value != found.family->task)
    facts.task = {std::string(found.family->task), "its family"};
  return found;
}

}  // namespace vidette

#include "model/recognize.hpp"

#include <algorithm>

#include "model/plausibility.hpp"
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

using Level = FamilyMatch::Level;

std::vector<std::string> namesOf(std::span<const Recognition> found) {
  std::vector<std::string> names;
  for (const Recognition& one : found) addOnce(names, one.family->name);
  return names;
}

class Recognizer {
 public:
  Recognizer(Evidence evidence, bool sound, const Description& facts, const Trial& trial)
      : evidence_(std::move(evidence)), sound_(sound), facts_(facts), trial_(trial) {}

  Recognition asNamed(const std::string& name) {
    std::vector<std::string> layouts;
    std::optional<Recognition> doubted;
    for (const Family& family : families()) {
      if (family.name != name) continue;
      layouts.emplace_back(family.outputs);
      const FamilyMatch match = family.explain(evidence_);
      if (match.level == Level::No) continue;
      Recognition found = judge(family, match);
      if (found.doubt.empty()) return found;
      if (!doubted && found.makeDecoder) doubted = std::move(found);
    }
    if (evidence_.hints.head) {
      if (doubted) return *doubted;
      fail("the model gives ", describe(evidence_.outputs), " for an input of ",
           evidence_.input.width, "x", evidence_.input.height,
           ", which does not fit output.head in ", facts_.head.origin,
           name == "custom" ? "" : ", as a change to a head of " + name);
    }
    evidence_.hints.named = false;
    std::vector<Recognition> others = candidates(std::nullopt);
    for (Recognition& other : others) other = judge(*other.family, other.match);
    std::erase_if(others, [](const Recognition& other) {
      return !other.doubt.empty() || other.match.level < Level::Likely;
    });
    // The user may know better, if nothing else fits.
    if (doubted && others.empty()) return *doubted;
    const std::vector<std::string> names = namesOf(others);
    const std::string message =
        concat("the model gives ", describe(evidence_.outputs), ", but ", facts_.family.origin,
               " says that it is ", name,
               doubted ? ", and decoded as that it gives " + doubted->doubt
                       : ", which gives " + join(layouts, ", or "),
               names.empty() ? "" : ". It looks like " + join(names, " or ") + ".");
    throw AmbiguousModel(message, names);
  }

  Recognition fromOutputs() const {
    const Fact<std::string>& task = facts_.task;
    std::vector<Recognition> all = candidates(task.value);
    if (all.empty()) {
      fail("the model ", sound_ ? "takes no picture, so it was tried on sound, and " : "", "gives ",
           describe(evidence_.outputs),
           task.value ? " for " + *task.value + " (from " + task.origin + ")" : "",
           ", which fits no known family. Describe a detector as output.head in a model-info file. "
           "To get the raw output tensors, use the module raw.");
    }
    // The likeliest first, since each costs a run of the model.
    std::vector<Recognition> plausible;
    std::vector<std::string> doubts;
    for (std::size_t i = 0; i < all.size(); ++i) {
      Recognition found = judge(*all[i].family, all[i].match);
      if (found.doubt.empty()) {
        plausible.push_back(std::move(found));
        std::ranges::stable_sort(plausible, std::greater{}, levelOf);
      } else {
        addOnce(doubts, concat("as ", found.family->name, ", it gives ", found.doubt));
      }
      const Level next = i + 1 < all.size() ? levelOf(all[i + 1]) : Level::No;
      if (plausible.empty() || levelOf(plausible[0]) <= next) continue;
      if (standsOut(plausible, levelOf(all[0]), !doubts.empty())) return plausible[0];
    }
    if (plausible.empty()) {
      fail("the model gives ", describe(evidence_.outputs),
           ", which no known family decodes plausibly: read ", join(doubts, "; "),
           ". The file may be broken, or of an unknown family.");
    }
    const std::vector<std::string> names = namesOf(plausible);
    throw AmbiguousModel(
        concat("the model gives ", describe(evidence_.outputs), ", which could be ",
               join(names, " or "), ". Say which in a model-info file, such as {\"family\": \"",
               names.front(), "\"}.",
               sound_ ? "" : " To compare them, run 'vidette inspect MODEL --sample PICTURE'.",
               doubts.empty() ? "" : " Read " + join(doubts, "; ") + "."),
        names);
  }

 private:
  static Level levelOf(const Recognition& found) { return found.match.level; }

  std::vector<Recognition> candidates(const std::optional<std::string>& task) const {
    std::vector<Recognition> found;
    for (const Family& family : families()) {
      if (family.onlyByName || family.defaults.sound.has_value() != sound_) continue;
      if (task && *task != nameOf(family.task)) continue;
      if (FamilyMatch match = family.explain(evidence_); match.level != Level::No)
        found.push_back({&family, std::move(match)});
    }
    std::ranges::stable_sort(found, std::greater{}, levelOf);
    return found;
  }

  Recognition judge(const Family& family, const FamilyMatch& match) const {
    return trial_ ? judged(family, match, evidence_, trial_(family).views())
                  : judged(family, match, evidence_, evidence_.outputs);
  }

  /// Whether the first is the only one of its level, and that level is enough.
  bool standsOut(std::span<const Recognition> plausible, Level best, bool othersFailed) const {
    const Level level = levelOf(plausible[0]);
    if (namesOf(plausible.first(std::ranges::count(plausible, level, levelOf))).size() > 1)
      return false;
    // Where a likelier one has failed, the model may just be broken.
    return level > Level::Possible ||
           (best == Level::Possible &&
            (facts_.task.value || (othersFailed && plausible[0].family->findsObjects())));
  }

  Evidence evidence_;
  bool sound_;
  const Description& facts_;
  const Trial& trial_;
};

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

Recognition recognize(Evidence evidence, bool sound, Description& facts, const Trial& trial) {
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
  hints.scores = facts.scores.value;
  hints.head = facts.head.value;
  Recognizer recognizer(evidence, sound, facts, trial);
  Recognition found =
      facts.family.value ? recognizer.asNamed(*facts.family.value) : recognizer.fromOutputs();
  if (const Scores scores = found.match.scores.value_or(Scores::Probabilities);
      scores != Scores::Probabilities)
    facts.scores.offer(scores, kFromOutputs);
  facts.family.offer(std::string(found.family->name), kFromOutputs);
  if (facts.task.value != nameOf(found.family->task))
    facts.task = {std::string(nameOf(found.family->task)), "its family"};
  return found;
}

}  // namespace vidette

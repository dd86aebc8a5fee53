#include "model/decoding.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "model/class_names.hpp"
#include "model/prompts/prompts.hpp"
#include "model/readers/readers.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

[[noreturn]] void refuseClass(const std::string& name, const Labels& labels) {
  constexpr std::size_t kShown = 80;
  std::vector<std::string> known;
  for (const std::string& label : labels.names) {
    if (!label.empty() && known.size() < kShown) known.push_back(label);
  }
  fail<UsageError>("the model has no class '", name, "'. ",
                   known.empty() ? "Its classes have ids, but no names." : "It has: ", join(known),
                   labels.names.size() > kShown && known.size() == kShown ? ", ..." : "");
}

std::vector<bool> wantedClasses(const std::vector<std::string>& classes, const Labels& labels,
                                int classCount) {
  if (classes.empty()) return {};
  const std::vector<std::string>& names = labels.names;
  const std::size_t known = std::max<std::size_t>(classCount, names.size());
  std::vector<bool> wanted(known > 0 ? known : kMaxClasses);
  std::vector<bool> found(classes.size());
  for (std::size_t id = 0; id < names.size(); ++id) {
    for (const std::size_t place : namesOfClass(names[id], -1, classes))
      wanted[id] = found[place] = true;
  }
  for (std::size_t place = 0; place < classes.size(); ++place) {
    if (found[place]) continue;
    const double id = parseNumber(trim(classes[place])).value_or(-1);
    if (id < 0 || id >= static_cast<double>(wanted.size()) || id != std::floor(id))
      refuseClass(classes[place], labels);
    wanted[static_cast<std::size_t>(id)] = true;
  }
  return wanted;
}

/// The label file of a model that finds one kind of thing may name its keypoints.
void takeKeypointNames(const FamilyMatch& match, Description& facts) {
  if (match.keypointCount == 0) return;
  if (match.classCount == 1 && facts.labels.value &&
      std::ssize(facts.labels.value->names) == match.keypointCount && match.keypointCount > 1)
    facts.keypoints = std::exchange(facts.labels, {});
  if (facts.keypoints.value && std::ssize(facts.keypoints.value->names) != match.keypointCount) {
    fail("the model has ", match.keypointCount, " keypoints, but ", facts.keypoints.origin,
         " says ", facts.keypoints.value->names.size());
  }
}

void settleText(const Family& family, const ModelOptions& options, DecoderSpec& spec) {
  const bool reads = family.task == Task::TextRecognition;
  if ((!options.pattern.empty() && !reads) ||
      (!options.alphabet.empty() && !givesText(family.task)))
    fail<UsageError>("an alphabet or a pattern needs a model that reads text, but ", spec.stage,
                     " is for ", nameOf(family.task));
  if (!options.pattern.empty()) spec.pattern.emplace(options.pattern);
  spec.alphabet = options.alphabet;
  for (const std::string& character : charactersOf(spec.alphabet)) {
    if (character != " " && std::ranges::count(spec.labels.names, character) == 0)
      fail<UsageError>("the alphabet has '", validUtf8(character), "', which ", spec.stage,
                       " cannot read");
  }
}

void checkPrompts(const Family& family, const ModelOptions& options, const std::string& stage,
                  const Description& facts) {
  if (!family.defaults.prompted && !options.prompts.empty())
    fail<UsageError>(stage,
                     " has fixed classes, so it takes no prompts. Use owlvit-base to detect "
                     "objects from text prompts, or siglip-base to classify with them.");
  if (family.defaults.prompted && !facts.labels.value)
    fail<UsageError>(stage, " needs prompts that say what to look for, such as 'a dog,a ladder'");
}

/// A module applies its own threshold, which it takes in percent from its settings.
std::string withConfidence(const std::string& settings, std::optional<float> confidence) {
  if (!confidence) return settings;
  nlohmann::json json =
      settings.empty() ? nlohmann::json::object() : nlohmann::json::parse(settings);
  if (json.is_object()) json["confidence"] = shortestDecimal(100 * *confidence);
  return json.dump();
}

}  // namespace

DecoderSpec externalDecoding(const ModelOptions& options, const std::filesystem::path& file,
                             const Description& facts) {
  return {.stage = file.stem().string(),
          .labels = facts.labels.value.value_or(Labels{}),
          .confidence = options.confidence.value_or(0),
          .maxResults = static_cast<std::size_t>(options.results),
          .labelFile = options.labels,
          .settingsText = withConfidence(
              facts.settings.value ? facts.settings.value->json.dump() : "", options.confidence),
          .wantedNames = options.classes};
}

DecoderSpec withChoicesOf(const Stage& options, DecoderSpec spec, const Recognition& recognition) {
  spec.confidence = options.confidence.value_or(spec.confidence);
  spec.nmsThreshold = options.nmsThreshold.value_or(spec.nmsThreshold);
  if (recognition.external != nullptr) {
    spec.wantedNames = options.classes;
    spec.settingsText = withConfidence(spec.settingsText, options.confidence);
  } else {
    spec.wanted = wantedClasses(options.classes, spec.labels, recognition.match.classCount);
  }
  return spec;
}

DecoderSpec settleDecoding(const Recognition& recognition, const ModelOptions& options,
                           const std::filesystem::path& file, Description& facts,
                           std::vector<std::string>& assumptions) {
  const Family& family = *recognition.family;
  checkPrompts(family, options, file.stem(), facts);
  if (recognition.external != nullptr) return externalDecoding(options, file, facts);
  if (facts.scores.origin == kFromOutputs && facts.scores.value == Scores::Percentages)
    assumptions.emplace_back("gives scores above 1; assuming percentages");
  takeKeypointNames(recognition.match, facts);
  DecoderSpec spec{.stage = file.stem().string(),
                   .labels = settleLabels(recognition, file.parent_path(), facts, assumptions),
                   .confidence = family.defaults.confidence,
                   .nmsThreshold = options.nmsThreshold.value_or(
                       facts.nmsThreshold.value.value_or(family.defaults.nmsThreshold)),
                   .maxResults = static_cast<std::size_t>(options.results),
                   .softmax = facts.softmax.value,
                   .keypoints = facts.keypoints.value.value_or(Labels{}),
                   .deviceTensors = options.deviceTensors};
  spec.wanted = wantedClasses(options.classes, spec.labels, recognition.match.classCount);
  if (family.defaults.prompted) spec.prompts = embedPrompts(file, spec.labels);
  if (family.defaults.prompted && classifies(family.task) && spec.prompts.size() == 1)
    assumptions.emplace_back(
        "has one prompt, so its scores are low. Add prompts for what else it may see");
  if (options.wholeTopK && family.task == Task::Classification &&
      (facts.topK.value || options.results > 0))
    spec.confidence = 0;
  if (family.task == Task::Classification) facts.topK.offer(5, "the default");
  if (options.results == 0 && classifies(family.task))
    spec.maxResults = facts.topK.value.value_or(0);
  if (facts.settings.value) readSettings(*facts.settings.value, spec);
  spec.confidence = options.confidence.value_or(spec.confidence);
  settleText(family, options, spec);
  if (family.name == "lite-3dmm" && spec.faceBasis.mean.empty())
    fail("lite-3dmm needs settings with the databases mean-face, shape-basis and blend-shape");
  if (!options.gallery.empty() && family.task != Task::Embedding && !family.name.starts_with("qfr"))
    fail<UsageError>("a gallery needs a model that gives embeddings, but ", spec.stage, " is for ",
                     nameOf(family.task));
  return spec;
}

}  // namespace vidette

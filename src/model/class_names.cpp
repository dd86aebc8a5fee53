#include "model/class_names.hpp"

#include "model/readers/label_file.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

void checkLabelCount(const Labels& labels, const FamilyMatch& match, const std::string& origin) {
  const int classes = match.classCount;
  const auto count = static_cast<int>(labels.names.size());
  if (count <= classes && (labels.onlyNamed ? count > 0 : count >= classes - match.unlistedClasses))
    return;
  // Qualcomm's files end in a placeholder.
  if (labels.onlyNamed && count == classes + 1 && labels.names.back() == "unknown") return;
  // Its file for faces has a second entry, for another model.
  if (labels.onlyNamed && match.labels && classes == 1 && labels.has(0)) return;
  if (labels.onlyNamed && count > 0)
    fail("the model has ", classes, " classes, numbered from 0, but ", origin, " has ids up to ",
         count - 1);
  fail("the model has ", classes, " classes, but ", origin, " names ", count,
       ". Give one name for each class, in the model's order.",
       std::abs(count - classes) == 1 ? " One of the two may start with a background class." : "");
}

/// COCO's names for a model that has this many classes, if that is one of its numberings.
std::optional<Labels> cocoFor(int classes) {
  Labels labels = classes >= kCocoIds - 1 ? Labels::cocoById() : Labels::coco();
  if (classes == kCocoIds - 1) labels.names.erase(labels.names.begin());
  if (classes == kCocoClasses + 1) labels.names.emplace(labels.names.begin(), "background");
  return std::ssize(labels.names) == classes ? std::optional(labels) : std::nullopt;
}

/// How many classes the model has, if it knows COCO's.
int cocoCountOf(const Recognition& found, const Description& facts) {
  if (found.match.classCount > 0) return found.match.classCount;
  if (found.match.idsFromOne) return kCocoIds;
  return facts.listedClasses.value.value_or(found.family->defaults.cocoClasses);
}

/// Gives the class 0 another name in front, or takes its name away, and moves the rest along.
void shift(Labels& labels, const std::optional<std::string>& first) {
  if (first) {
    labels.names.insert(labels.names.begin(), *first);
  } else {
    labels.names.erase(labels.names.begin());
  }
  std::map<int, std::uint32_t> colors;
  for (const auto& [id, color] : labels.colors) colors[id + (first ? 1 : -1)] = color;
  labels.colors = std::move(colors);
}

/// Lists differ from models in whether they count a background, and in how they number COCO.
void fitToIds(const Recognition& found, Description& facts, Labels& labels,
              std::vector<std::string>& assumptions) {
  if (labels.names.empty() || found.family->defaults.prompted) return;
  const bool isList = !labels.onlyNamed;
  const int cocoCount = cocoCountOf(found, facts);
  if (const std::optional<Labels> coco = cocoFor(cocoCount);
      coco && cocoCount != kCocoClasses && isList && labels.names == Labels::coco().names) {
    if (facts.labels.origin != "coco")
      assumptions.push_back(concat("numbers COCO's classes up to ", cocoCount - 1,
                                   "; giving the 80 names those ids"));
    labels = *coco;
    return;
  }
  const std::string first = lowercase(labels.names.front());
  const bool isSpare = first == "???" || first.find("background") != std::string::npos;
  const std::optional<int> listed = facts.listedClasses.value;
  if (listed && ((isList && first == "???") ||
                 ((isSpare || first.empty()) && std::ssize(labels.names) == *listed + 1)))
    shift(labels, std::nullopt);
  if (found.family->task == Task::SemanticSegmentation && isList && labels.names.size() == 1 &&
      found.match.classCount == 0)
    shift(labels, "background");
  if (found.family->findsObjects()) std::ranges::replace(labels.names, "???", "");
}

}  // namespace

Labels settleLabels(const Recognition& found, const std::filesystem::path& folder,
                    Description& facts, std::vector<std::string>& assumptions) {
  const FamilyMatch& match = found.match;
  const int classes = match.classCount;
  if (classes > 0 && facts.classCount.value.value_or(classes) != classes) {
    fail("the model has ", classes, " classes, but ", facts.classCount.origin, " says ",
         facts.classCount.value.value_or(0));
  }
  const std::filesystem::path beside = folder / found.family->defaults.labelFile;
  if (!facts.labels.value && std::filesystem::is_regular_file(beside))
    facts.labels.offer(readLabels(beside), beside);
  if (facts.labels.value) {
    const Task task = found.family->task;
    if (task == Task::Embedding || task == Task::SuperResolution)
      assumptions.push_back(concat("is for ", nameOf(task), ", so its labels are not used"));
    fitToIds(found, facts, *facts.labels.value, assumptions);
    if (classes > 0) checkLabelCount(*facts.labels.value, match, facts.labels.origin);
    return *facts.labels.value;
  }
  if (match.labels && match.labels->names.empty()) return {};
  if (match.labels)
    return facts.labels.orElse(*match.labels, concat("the ", found.family->name, " family"));
  if (found.family->name == "tinyyolov2" && classes == 20)
    return facts.labels.orElse(Labels::voc(false), "the tinyyolov2 family");
  if (givesText(found.family->task))
    fail("the model does not name its ", classes, " characters. Give them as labels, one a line.");
  if (match.foreground)
    return facts.labels.orElse(Labels::listed("background,foreground"), "assumed");
  const int count = classes > 0 ? classes : facts.listedClasses.value.value_or(0);
  if (const std::optional<Labels> coco = cocoFor(count); coco && found.family->findsObjects()) {
    assumptions.push_back(
        concat("has ", count, " unnamed classes; assuming COCO's (give labels to change that)"));
    return facts.labels.orElse(*coco, "assumed");
  }
  assumptions.push_back(concat("does not name its classes; using their ids (give labels",
                               count == 0 && found.family->findsObjects() ? ", such as coco," : "",
                               " to name them)"));
  return {};
}

}  // namespace vidette

#include "model/class_names.hpp"

#include "model/readers/label_file.hpp"
#include "util/fail.hpp"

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
  if (found.family->findsObjects() && (classes == kCocoClasses || classes == kCocoIds)) {
    assumptions.push_back(
        concat("has ", classes, " unnamed classes; assuming COCO's (give labels to change that)"));
    return facts.labels.orElse(classes == kCocoIds ? Labels::cocoById() : Labels::coco(),
                               "assumed");
  }
  assumptions.emplace_back("does not name its classes; using their ids (give labels to name them)");
  return {};
}

}  // namespace vidette

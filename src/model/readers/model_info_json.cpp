#include "core/task.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

void readShape(const JsonValue& input, Description& facts) {
  const std::string& origin = input.origin();
  if (input["format"]) facts.layout.offer(choice(input["format"], kLayouts), origin);
  InputSize size;
  if (const JsonValue edges = input["edges"]) {
    edges.allowOnly({"shortest", "longest", "multiple", "rule"});
    size.edges.shortest = edges["shortest"].integer(1, kMaxInputSide);
    size.edges.longest = edges["longest"].integer(size.edges.shortest, kMaxInputSide);
    if (edges["multiple"]) size.edges.multiple = edges["multiple"].integer(1, size.edges.shortest);
    if (edges["rule"]) size.edges.rule = choice(edges["rule"], kEdgeRules);
  }
  if (const JsonValue shape = input["shape"]) {
    const std::vector<JsonValue> extents = shape.items();
    if (extents.size() != 4) shape.refuse("four numbers, such as [1, 3, 640, 640]");
    const std::size_t height = extents[1].number() == 3 || extents[3].number() > 3 ? 2 : 1;
    size.size = {extents[height + 1].integer(1, kMaxInputSide),
                 extents[height].integer(1, kMaxInputSide)};
  }
  if (input["edges"] || input["shape"]) facts.inputSize.offer(size, origin);
}

void readPixels(const JsonValue& input, Description& facts) {
  const std::string& origin = input.origin();
  if (input["channel_order"]) facts.order.offer(choice(input["channel_order"], kOrders), origin);
  if (input["resize"]) facts.resize.offer(choice(input["resize"], kResizes), origin);
  if (input["letterbox"])
    facts.resize.offer(input["letterbox"].boolean() ? Resize::Letterbox : Resize::Stretch, origin);
  if (input["filter"]) facts.filter.offer(choice(input["filter"], kFilters), origin);
  if (input["crop_fraction"])
    facts.cropFraction.offer(input["crop_fraction"].between(0.1, 1), origin);
  if (input["padding"]) facts.padding.offer(input["padding"].between(0, 255), origin);
  if (input["normalization"])
    facts.normalization.offer(choice(input["normalization"], kNormalizations), origin);
  if (input["scale"] || input["mean"] || input["std"]) {
    facts.normalization.offer(normalizationFrom(input["scale"], input["mean"], input["std"]),
                              origin);
  }
}

void readOutput(const JsonValue& output, Description& facts) {
  const std::string& origin = output.origin();
  if (output["num_classes"])
    facts.classCount.offer(output["num_classes"].integer(1, kMaxClasses), origin);
  if (output["top_k"]) facts.topK.offer(output["top_k"].integer(1, kMaxClasses), origin);
  if (output["softmax"]) facts.softmax.offer(output["softmax"].boolean(), origin);
  if (output["head"]) {
    facts.head.offer(output["head"], origin);
    facts.family.offer("custom", origin);
  }
  if (output["scores"]) facts.scores.offer(choice(output["scores"], kScores), origin);
  if (output["anchors"]) facts.anchors.offer(output["anchors"].numbers(kAnchorValues), origin);
  if (const JsonValue keypoints = output["keypoints"]) {
    facts.keypoints.offer(
        keypoints.isNumber() ? Labels{std::vector<std::string>(keypoints.integer(1, kMaxKeypoints))}
                             : labelsFrom(keypoints),
        origin);
  }
}

Labels labelsIn(const JsonValue& json, const std::filesystem::path& folder) {
  if (!json.isString()) return labelsFrom(json);
  if (std::optional<Labels> known = Labels::builtIn(json.string())) return *known;
  return readLabels(folder / json.string());
}

}  // namespace

bool isModelInfo(const JsonValue& json) {
  return json.isObject() &&
         (json["task_type"] || json["adapter"] || json["family"] || json["input"].isObject() ||
          json["output"].isObject() || json["labels"] || json["settings"]);
}

void readModelInfo(const JsonValue& json, const std::filesystem::path& folder, Description& facts) {
  if (!isModelInfo(json)) json.refuse("a model-info, with family, input, output or labels");
  const std::string& origin = json.origin();
  const JsonValue input = json["input"];
  // A misspelt key here would silently change every result.
  input.allowOnly({"name", "shape", "edges", "format", "channel_order", "resize", "letterbox",
                   "filter", "crop_fraction", "padding", "normalization", "scale", "mean", "std",
                   "dtype", "type", "crop", "audio"});
  const std::string stated = json["task_type"] ? lowercase(trim(json["task_type"].string())) : "";
  if (!stated.empty()) facts.task.offer(stated, origin);
  const std::optional<Task> task = taskNamed(stated);
  for (const char* key : {"family", "adapter"}) {
    const std::string family = json[key] ? lowercase(trim(json[key].string())) : "";
    // The AMD framework's default adapter stays in files of any task.
    const bool stale = family == "yolov8" && !stated.empty() && task != Task::Detection;
    if (json[key] && !stale) facts.family.offer(family, origin);
  }
  if (task == Task::Raw) facts.family.offer(stated, origin);
  if (input["crop"]) facts.crop.offer(input["crop"], origin);
  if (input["audio"]) facts.sound.offer(input["audio"], origin);
  if (const JsonValue settings = json["settings"]; settings.isString()) {
    const std::filesystem::path path = folder / settings.string();
    facts.settings.offer({JsonValue::read(path, "settings file"), path.parent_path()}, path);
  } else if (settings) {
    facts.settings.offer({settings, folder}, origin);
  }
  if (json["labels"] && !facts.labels.value)
    facts.labels.offer(labelsIn(json["labels"], folder), origin);
  if (input["name"]) facts.inputName.offer(input["name"].string(), origin);
  readShape(input, facts);
  readPixels(input, facts);
  readOutput(json["output"], facts);
  // In the AMD framework's files, which always have these two, no normalisation means 0 to 1.
  if (input["shape"] && (task == Task::Classification || task == Task::SemanticSegmentation)) {
    facts.normalization.offer(kZeroToOne, origin);
    facts.order.offer(ChannelOrder::Rgb, origin);
  }
}

}  // namespace vidette

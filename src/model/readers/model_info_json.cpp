#include <array>

#include "core/text.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

template <typename T>
using Names = std::initializer_list<std::pair<const char*, T>>;

template <typename T>
T choice(const JsonValue& json, Names<T> names) {
  std::vector<std::string> known;
  for (const auto& [name, value] : names) {
    if (lowercase(json.string()) == lowercase(name)) return value;
    known.emplace_back(name);
  }
  json.refuse("one of " + join(known));
}

void readShape(const JsonValue& input, const std::string& origin, Description& facts) {
  if (input["format"]) {
    facts.layout.offer(
        choice<Layout>(input["format"], {{"NCHW", Layout::Nchw}, {"NHWC", Layout::Nhwc}}), origin);
  }
  if (const JsonValue edges = input["edges"]) {
    facts.inputSize.offer({.edges = {edges["shortest"].integer(1, kMaxInputSide),
                                     edges["longest"].integer(1, kMaxInputSide)}},
                          origin);
  }
  if (const JsonValue shape = input["shape"]) {
    const std::vector<JsonValue> extents = shape.items();
    if (extents.size() != 4) shape.refuse("four numbers, such as [1, 3, 640, 640]");
    const std::size_t height = extents[1].number() == 3 ? 2 : 1;
    facts.inputSize.offer({.size = {extents[height + 1].integer(1, kMaxInputSide),
                                    extents[height].integer(1, kMaxInputSide)}},
                          origin);
  }
}

void readPixels(const JsonValue& input, const std::string& origin, Description& facts) {
  if (const JsonValue order = input["channel_order"]) {
    facts.order.offer(
        choice<ChannelOrder>(order, {{"RGB", ChannelOrder::Rgb}, {"BGR", ChannelOrder::Bgr}}),
        origin);
  }
  if (const JsonValue resize = input["resize"]) {
    facts.resize.offer(choice<Resize>(resize, {{"stretch", Resize::Stretch},
                                               {"center-crop", Resize::CenterCrop},
                                               {"letterbox", Resize::Letterbox},
                                               {"letterbox-top-left", Resize::LetterboxTopLeft}}),
                       origin);
  }
  if (input["letterbox"]) {
    facts.resize.offer(input["letterbox"].boolean() ? Resize::Letterbox : Resize::Stretch, origin);
  }
  if (input["scale"] || input["mean"] || input["std"]) {
    facts.normalization.offer(normalizationFrom(input["scale"], input["mean"], input["std"]),
                              origin);
  }
  if (input["padding"])
    facts.padding.offer(static_cast<float>(input["padding"].integer(0, 255)), origin);
}

Labels readLabels(const JsonValue& json, const std::filesystem::path& folder) {
  if (!json.isString()) return labelsFrom(json);
  if (json.string() == "coco") return Labels::coco();
  if (json.string() == "coco-91") return Labels::cocoById();
  return Labels::read(folder / json.string());
}

}  // namespace

bool isModelInfo(const JsonValue& json) {
  return json.isObject() && (json["task_type"] || json["adapter"] || json["family"] ||
                             json["input"].isObject() || json["labels"]);
}

void readModelInfo(const JsonValue& json, const std::filesystem::path& path, Description& facts) {
  if (!isModelInfo(json)) json.refuse("a model-info, with family, input or labels");
  const std::string origin = path.string();
  if (json["task_type"]) facts.task.offer(json["task_type"].string(), origin);
  for (const char* key : {"family", "adapter"}) {
    if (json[key]) facts.family.offer(lowercase(json[key].string()), origin);
  }
  if (const JsonValue labels = json["labels"]; labels && !facts.labels.value) {
    facts.labels.offer(readLabels(labels, path.parent_path()), origin);
  }
  if (const JsonValue count = json["output"]["num_classes"]) {
    facts.classCount.offer(count.integer(1, kMaxClasses), origin);
  }
  const JsonValue input = json["input"];
  if (input["name"]) facts.inputName.offer(input["name"].string(), origin);
  readShape(input, origin, facts);
  readPixels(input, origin, facts);
}

}  // namespace vidette

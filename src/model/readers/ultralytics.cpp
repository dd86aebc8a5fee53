#include "core/task.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/names.hpp"
#include "model/readers/python_literal.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

constexpr Names<std::string_view, 5> kTasks{{{"detect", "detection"},
                                             {"semantic", "semantic-segmentation"},
                                             {"classify", "classification"},
                                             {"segment", "instance-segmentation"},
                                             {"obb", "oriented-detection"}}};

}  // namespace

void readUltralytics(const JsonValue& metadata, Description& facts) {
  if (!metadata.isObject()) return;
  const std::string& origin = metadata.origin();
  const bool hasClasses = !metadata["task"] || metadata["task"].string() != "depth";
  if (metadata["names"] && hasClasses) facts.labels.offer(labelsFrom(metadata["names"]), origin);
  if (const JsonValue size = metadata["imgsz"]) {
    const std::vector<JsonValue> sides = size.isArray() ? size.items() : std::vector{size};
    if (sides.empty()) size.refuse("a height and a width");
    facts.inputSize.offer(
        {.size = {sides.back().integer(1, kMaxInputSide), sides.front().integer(1, kMaxInputSide)}},
        origin);
  }
  if (const JsonValue shape = metadata["kpt_shape"]; shape && !shape.items().empty()) {
    const JsonValue names = metadata["kpt_names"]["0"];
    facts.keypoints.offer(
        names ? labelsFrom(names)
              : Labels{std::vector<std::string>(shape.items()[0].integer(1, kMaxKeypoints))},
        origin);
  }
  if (!metadata["task"]) return;
  facts.order.offer(ChannelOrder::Rgb, origin);
  std::string task = metadata["task"].string();
  for (const auto& [theirs, ours] : kTasks) task = task == theirs ? std::string(ours) : task;
  if (!facts.family.value) facts.task.offer(task, origin);
  // Older files have no head, but their description names the model.
  std::string kind;
  for (const char* key : {"head", "description"}) kind += metadata[key] ? metadata[key].text() : "";
  std::erase(kind = lowercase(kind), '-');
  if (kind.starts_with("rtdetr") || kind.starts_with("ultralytics rtdetr"))
    facts.family.offer("rt-detr", origin);
  if (taskNamed(task) > Task::Pose) facts.normalization.offer(kZeroToOne, origin);
  if (taskNamed(task) == Task::SemanticSegmentation) facts.resize.offer(Resize::Letterbox, origin);
  if (taskNamed(task) == Task::Classification) {
    facts.resize.offer(Resize::CenterCropRounded, origin);
    facts.filter.offer(Filter::SmoothBilinear, origin);
  }
}

void readUltralytics(const KeyValues& metadata, Description& facts) {
  if (!metadata.contains("names")) return;
  std::string literal = "{'names': " + metadata.at("names");
  for (const std::string key : {"imgsz", "kpt_shape", "kpt_names"}) {
    if (metadata.contains(key)) literal += ", '" + key + "': " + metadata.at(key);
  }
  for (const std::string key : {"task", "head", "description"}) {
    if (!metadata.contains(key)) continue;
    const std::string& text = metadata.at(key);  // Of free text, only the start is of use.
    literal +=
        ", '" + key + "': '" + validUtf8(text.substr(0, text.find_first_of("'\\\n\t\r"))) + "'";
  }
  readUltralytics(JsonValue::parse(pythonLiteralToJson(literal + "}"), "the model's metadata"),
                  facts);
}

}  // namespace vidette

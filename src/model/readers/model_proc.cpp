#include "model/readers/label_file.hpp"
#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

constexpr Names<std::string_view, 12> kFamilyOfConverter{
    {{"label", "classification"},
     {"audio_labels", "audio-classification"},
     {"keypoints_hrnet", "hrnet"},
     {"semantic_mask", "semantic-segmentation"},
     {"yolo_v8_obb", "yolov8-obb"},
     {"yolo_v8_pose", "yolov8-pose"},
     {"yolo_v8_seg", "yolov8-seg"},
     {"yolo_v5", "yolov5"},
     {"yolo_v7", "yolov7"},
     {"yolo_v8", "yolov8"},
     {"yolo_v11", "yolov8"},
     {"yolo_x", "yolox"}}};

void readParameters(const JsonValue& parameters, Description& facts) {
  const std::string& origin = parameters.origin();
  if (parameters["color_space"])
    facts.order.offer(choice(parameters["color_space"], kOrders), origin);
  if (parameters["crop"]) {
    facts.resize.offer(
        choice(parameters["crop"], Names<Resize, 1>{{{"central", Resize::CenterCrop}}}), origin);
  }
  if (parameters["resize"]) {
    const Resize fitted =
        facts.family.value == "yolox" ? Resize::LetterboxTopLeft : Resize::Letterbox;
    facts.resize.offer(
        choice(parameters["resize"],
               Names<Resize, 2>{{{"aspect-ratio", fitted}, {"no-aspect-ratio", Resize::Stretch}}}),
        origin);
  }
  if (!parameters["range"] && !parameters["mean"] && !parameters["std"]) return;

  const std::vector<float> range =
      parameters["range"] ? parameters["range"].numbers(2) : std::vector<float>{0, 255};
  if (range[1] <= range[0]) parameters["range"].refuse("a minimum and a maximum");
  Normalization normalization =
      normalizationFrom(parameters["none"], parameters["mean"], parameters["std"]);
  normalization.scale = (range[1] - range[0]) / 255;
  for (float& mean : normalization.mean) mean -= range[0];
  facts.normalization.offer(normalization, origin);
}

void readConverter(const JsonValue& output, const std::filesystem::path& folder,
                   Description& facts) {
  const std::string& origin = output.origin();
  facts.family.offer(std::string(choice(output["converter"], kFamilyOfConverter)), origin);
  if (output["labels"]) facts.labels.offer(labelsFrom(output["labels"]), origin);
  if (output["labels_file"])
    facts.labels.offer(readLabels(folder / output["labels_file"].string()), origin);
  if (output["classes"]) facts.classCount.offer(output["classes"].integer(1, kMaxClasses), origin);
  if (output["anchors"]) facts.anchors.offer(output["anchors"].numbers(kAnchorValues), origin);
  if (output["iou_threshold"])
    facts.nmsThreshold.offer(output["iou_threshold"].between(0, 1), origin);
  if (output["method"] &&
      choice(output["method"], Names<bool, 2>{{{"max", false}, {"softmax", true}}})) {
    facts.softmax.offer(true, origin);
  }
  if (facts.family.value == "classification") facts.topK.offer(1, origin);
}

}  // namespace

bool isModelProc(const JsonValue& json) {
  return json.isObject() && (json["input_preproc"] || json["output_postproc"]);
}

void readModelProc(const JsonValue& json, const std::filesystem::path& folder, Description& facts) {
  const auto entries = [&](const char* key) {
    return json[key] ? json[key].items() : std::vector<JsonValue>{};
  };
  for (const JsonValue& output : entries("output_postproc")) readConverter(output, folder, facts);
  for (const JsonValue& input : entries("input_preproc")) {
    if (!input["format"] || input["format"].string() == "image")
      readParameters(input["params"], facts);
  }
}

}  // namespace vidette

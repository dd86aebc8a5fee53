#include "model/readers/label_file.hpp"
#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr Names<std::string_view, 8> kFamilyOfType{{
    {"detr", "detr"},
    {"table-transformer", "detr"},
    {"yolos", "detr"},
    {"conditional_detr", "deformable-detr"},
    {"deformable_detr", "deformable-detr"},
    {"d_fine", "rt-detr"},
    {"rt_detr", "rt-detr"},
    {"rt_detr_v2", "rt-detr"},
}};

constexpr Names<std::string_view, 6> kFamilyOfArchitecture{{
    {"ForImageClassification", "classification"},
    {"ForSemanticSegmentation", "semantic-segmentation"},
    {"ForDepthEstimation", "depth"},
    {"ForImageSuperResolution", "super-resolution"},
    {"ForCTC", "wave2vec"},
    {"Wav2Vec2ForSequenceClassification", "audio-classification"},
}};

int side(const JsonValue& value) {
  return value.integer(1, kMaxInputSide);
}

void readTimm(const JsonValue& config, Description& facts) {
  const JsonValue pretrained = config["pretrained_cfg"];
  const std::string& origin = config.origin();
  facts.family.offer("classification", origin);
  facts.order.offer(ChannelOrder::Rgb, origin);
  if (config["label_names"]) facts.labels.offer(labelsFrom(config["label_names"]), origin);
  const std::vector<JsonValue> size = pretrained["input_size"].items();
  if (size.size() != 3) pretrained["input_size"].refuse("channels, height and width");
  facts.inputSize.offer({.size = {side(size[2]), side(size[1])}}, origin);
  facts.normalization.offer(
      normalizationFrom(pretrained["none"], pretrained["mean"], pretrained["std"]), origin);
  const auto is = [&](const char* key, const char* value) {
    return pretrained[key] && pretrained[key].string() == value;
  };
  facts.filter.offer(
      is("interpolation", "bicubic") ? Filter::SmoothBicubic : Filter::SmoothBilinear, origin);
  facts.resize.offer(is("crop_mode", "squash") ? Resize::Stretch : Resize::CenterCropRounded,
                     origin);
  if (pretrained["crop_pct"])
    facts.cropFraction.offer(pretrained["crop_pct"].between(0.1, 1), origin);
}

void readConfig(const JsonValue& config, Description& facts) {
  if (!config.isObject()) return;
  if (config["pretrained_cfg"]) return readTimm(config, facts);
  if (!config["model_type"].isString()) return;
  const std::string& origin = config.origin();
  for (const auto& [type, family] : kFamilyOfType) {
    if (config["model_type"].string() == type) facts.family.offer(std::string(family), origin);
  }
  for (const auto& [ending, family] : kFamilyOfArchitecture) {
    if (config["architectures"].dump().find(ending) != std::string::npos)
      facts.family.offer(std::string(family), origin);
  }
  if (config["id2label"] && facts.family.value != "depth" && facts.family.value != "wave2vec")
    facts.labels.offer(labelsFrom(config["id2label"]), origin);
}

/// A bare number, or the first of these members.
std::optional<int> lengthOf(const JsonValue& size, std::initializer_list<const char*> keys) {
  if (size.isNumber()) return side(size);
  for (const char* key : keys) {
    if (size[key]) return side(size[key]);
  }
  return std::nullopt;
}

void readSize(const JsonValue& config, Description& facts) {
  const std::string& origin = config.origin();
  const JsonValue size = config["size"];
  const std::optional<int> height = lengthOf(size, {"height", "shortest_edge", "max_height"});
  if (!height) return;
  const int width = lengthOf(size, {"width", "max_width"}).value_or(*height);
  const JsonValue longest = size.isObject() ? size["longest_edge"] : config["max_size"];
  if (longest) return facts.inputSize.offer({.edges = {*height, side(longest)}}, origin);

  Size input{width, *height};
  constexpr int kNeverCroppedFrom = 384;  // ConvNeXt's processor, which ResNets use too.
  if (config["do_center_crop"] && config["do_center_crop"].boolean() && config["crop_size"]) {
    input = {lengthOf(config["crop_size"], {"width"}).value_or(width),
             lengthOf(config["crop_size"], {"height"}).value_or(*height)};
    facts.resize.offer(Resize::CenterCrop, origin);
    facts.cropFraction.offer(
        std::min(static_cast<float>(input.height) / static_cast<float>(*height), 1.0F), origin);
  } else if (config["crop_pct"] && *height < kNeverCroppedFrom) {
    facts.resize.offer(Resize::CenterCrop, origin);
    facts.cropFraction.offer(config["crop_pct"].between(0.1, 1), origin);
  }
  facts.inputSize.offer({.size = input}, origin);
}

void readPreprocessor(const JsonValue& config, Description& facts) {
  const auto enabled = [&](const char* key) { return !config[key] || config[key].boolean(); };
  if (config["sampling_rate"]) {
    const std::string sound =
        concat(R"({"rate": )", config["sampling_rate"].dump(), R"(, "standardize": )",
               enabled("do_normalize") ? "true" : "false", "}");
    return facts.sound.offer(JsonValue::parse(sound, config.origin()), config.origin());
  }
  readSize(config, facts);
  Normalization normalization =
      normalizationFrom(config["rescale_factor"], config["image_mean"], config["image_std"]);
  // RT-DETR's file carries a mean and a deviation that it does not use.
  // So may MobileViT's, which is the one processor that flips the channels.
  const auto stated = [&](const char* key) { return config[key] && config[key].boolean(); };
  const Triple deviation = normalization.deviation;
  if (config["do_flip_channel_order"] ? !stated("do_normalize") : !enabled("do_normalize"))
    normalization = {normalization.scale};
  if (!enabled("do_rescale")) normalization.scale = 1;
  // EfficientNet's two further steps.
  for (std::size_t i = 0; i < deviation.size(); ++i) {
    if (stated("rescale_offset") && enabled("do_rescale")) normalization.mean[i] += 1;
    if (stated("include_top")) normalization.deviation[i] *= deviation[i];
  }
  facts.normalization.offer(normalization, config.origin());
  facts.order.offer(stated("do_flip_channel_order") ? ChannelOrder::Bgr : ChannelOrder::Rgb,
                    config.origin());

  constexpr int kPillowBicubic = 3;
  const bool bicubic = config["resample"] && config["resample"].number() == kPillowBicubic;
  facts.filter.offer(bicubic ? Filter::SmoothBicubic : Filter::SmoothBilinear, config.origin());
}

}  // namespace

void readHuggingFace(const std::filesystem::path& folder, Description& facts) {
  if (const auto path = folder / "config.json"; std::filesystem::exists(path)) {
    readConfig(JsonValue::read(path, "model config"), facts);
  }
  if (const auto path = folder / "processor_config.json"; std::filesystem::exists(path)) {
    const JsonValue processor = JsonValue::read(path, "processor config");
    for (const char* key : {"image_processor", "feature_extractor"}) {
      if (processor[key].isObject()) return readPreprocessor(processor[key], facts);
    }
  }
  if (const auto path = folder / "preprocessor_config.json"; std::filesystem::exists(path)) {
    readPreprocessor(JsonValue::read(path, "preprocessor config"), facts);
  }
}

}  // namespace vidette

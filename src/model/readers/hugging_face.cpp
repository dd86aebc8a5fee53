#include <array>

#include "model/readers/readers.hpp"

namespace vidette {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kFamilyOfType{{
    {"detr", "detr"},
    {"table-transformer", "detr"},
    {"yolos", "detr"},
    {"conditional_detr", "deformable-detr"},
    {"deformable_detr", "deformable-detr"},
    {"d_fine", "rt-detr"},
    {"rt_detr", "rt-detr"},
    {"rt_detr_v2", "rt-detr"},
}};

void readConfig(const JsonValue& config, const std::string& origin, Description& facts) {
  if (!config.isObject() || !config["model_type"].isString()) return;
  for (const auto& [type, family] : kFamilyOfType) {
    if (config["model_type"].string() == type) facts.family.offer(std::string(family), origin);
  }
  if (config["id2label"]) facts.labels.offer(labelsFrom(config["id2label"]), origin);
}

void readPreprocessor(const JsonValue& config, const std::string& origin, Description& facts) {
  const auto side = [](const JsonValue& value) { return value.integer(1, kMaxInputSide); };
  const auto enabled = [&](const char* key) { return !config[key] || config[key].boolean(); };

  const JsonValue size = config["size"];
  if (size.isNumber() && config["max_size"]) {
    facts.inputSize.offer({.edges = {side(size), side(config["max_size"])}}, origin);
  } else if (size.isObject() && size["height"]) {
    facts.inputSize.offer({.size = {side(size["width"]), side(size["height"])}}, origin);
  } else if (size.isObject() && size["longest_edge"]) {
    facts.inputSize.offer({.edges = {side(size["shortest_edge"]), side(size["longest_edge"])}},
                          origin);
  }

  Normalization normalization =
      normalizationFrom(config["rescale_factor"], config["image_mean"], config["image_std"]);
  // RT-DETR's file carries a mean and a deviation that it does not use.
  if (!enabled("do_normalize")) normalization = {normalization.scale};
  if (!enabled("do_rescale")) normalization.scale = 1;
  facts.normalization.offer(normalization, origin);
}

}  // namespace

void readHuggingFace(const std::filesystem::path& folder, Description& facts) {
  if (const auto path = folder / "config.json"; std::filesystem::exists(path)) {
    readConfig(JsonValue::read(path, "model config"), path.string(), facts);
  }
  if (const auto path = folder / "preprocessor_config.json"; std::filesystem::exists(path)) {
    readPreprocessor(JsonValue::read(path, "preprocessor config"), path.string(), facts);
  }
}

}  // namespace vidette

#include "model/picture_input.hpp"

#include <cmath>

#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr Size kUsualSize{640, 640};

void settleSize(ModelInfo& info, const TrainingDefaults& defaults, const std::string& convention) {
  Description& facts = info.facts;
  const Size fixed = info.inputs.fixedSize;
  const Size size = concreteSize(info.inputs, facts, &defaults);
  const EdgeLimits edges = facts.inputSize.value ? facts.inputSize.value->edges : defaults.edges;
  if (fixed.width == 0 && edges.rule == EdgeLimits::Rule::Line) {
    facts.inputSize = {InputSize{size, edges},
                       facts.inputSize.value ? facts.inputSize.origin : convention};
  } else if (fixed != Size{}) {
    facts.inputSize = {InputSize{.size = size}, "the input's shape"};
  } else if (defaults.edges != EdgeLimits{}) {
    facts.inputSize.offer({.edges = defaults.edges}, convention);
  } else if (defaults.size != Size{}) {
    facts.inputSize.offer({.size = size}, convention);
  } else if (!facts.inputSize.value) {
    info.assumptions.push_back(concat("takes any size; using ", size.width, "x", size.height,
                                      " (set input.shape in a model-info file to change it)"));
  }
  const InputSize& input = facts.inputSize.orElse({.size = size}, "assumed");
  info.preprocess.size = input.size;
  info.preprocess.edges = input.edges;
}

/// The normalisation that puts the picture's own bytes into an 8-bit input, centred if it is
/// signed.
Normalization asBytes(const TensorInfo& picture) {
  const auto [scale, zeroPoint] = picture.quantization;
  const float mean = scale * (zeroPoint + (picture.type == DataType::Int8 ? 128.0F : 0));
  return {scale, {mean, mean, mean}};
}

/// Whether a normalisation gives about the values that a quantised input can hold.
bool spans(const Normalization& normalization, const TensorInfo& picture) {
  const Normalization own = asBytes(picture);
  const float slack = (own(255, 0) - own(0, 0)) / 4;
  return std::abs(normalization(0, 1) - own(0, 1)) < slack &&
         std::abs(normalization(255, 1) - own(255, 1)) < slack;
}

Normalization settleNormalization(Description& facts, const Family& family,
                                  const TensorInfo& picture, const std::string& convention) {
  const std::optional<Normalization>& habit = family.defaults.normalization;
  // A quantised input was calibrated to span the normalised range, so bytes fill it as meant.
  if (sizeOf(picture.type) == 1 &&
      !(habit && spans(*habit, picture) && picture.quantization != Quantization{}))
    facts.normalization.offer(asBytes(picture), "the input's type");
  if (habit) facts.normalization.offer(*habit, convention);
  if (facts.normalization.value) return *facts.normalization.value;
  fail<UnstatedNormalization>(
      "the model does not say how its pixels are normalised. Give it a model-info such as "
      R"('{"input": {"normalization": "imagenet"}}'. )"
      "The usual ones are imagenet (PyTorch), -1..1 or 0..1 (TensorFlow), and 0..255 with a "
      "channel_order of BGR (Caffe, OpenVINO). To compare them, run 'vidette inspect MODEL "
      "--sample PICTURE'.");
}

/// A family that the user or a config has named, or that is one known model, is no guess.
void sayWhatIsAssumed(ModelInfo& info, const Family& family, const std::string& convention) {
  const Description& facts = info.facts;
  const PreprocessSpec& spec = info.preprocess;
  const bool guessed = facts.family.origin == kFromOutputs &&
                       info.recognition.match.level < FamilyMatch::Level::Certain;
  if (facts.order.origin != convention || (!guessed && family.defaults.normalization)) return;
  std::vector<std::string> assumed{nameIn(kOrders, spec.order)};
  if (facts.normalization.origin == convention) assumed.push_back(describe(spec.normalization));
  if (facts.resize.origin == convention) assumed.push_back(nameIn(kResizes, spec.resize));
  info.assumptions.push_back(
      concat(guessed ? concat("looks like ", family.name) : "does not state its channel order",
             "; assuming ", join(assumed)));
}

}  // namespace

Size concreteSize(const InputRoles& inputs, const Description& facts,
                  const TrainingDefaults* defaults) {
  Size open = facts.inputSize.value.value_or(InputSize{}).size;
  if (open == Size{} && defaults != nullptr) open = defaults->size;
  if (open == Size{}) open = kUsualSize;
  return {inputs.fixedSize.width > 0 ? inputs.fixedSize.width : open.width,
          inputs.fixedSize.height > 0 ? inputs.fixedSize.height : open.height};
}

void settlePreprocessing(ModelInfo& info, const Family& family, const TensorInfo& picture) {
  const std::string convention = concat("the ", family.name, " family");
  Description& facts = info.facts;
  PreprocessSpec& spec = info.preprocess;
  settleSize(info, family.defaults, convention);

  spec.crop = family.defaults.crop;
  if (facts.crop.value) readCrop(*facts.crop.value, spec.crop);
  spec.layout = info.inputs.layout;
  spec.type = picture.type;
  spec.quantization = picture.quantization;
  spec.resize = facts.resize.orElse(family.defaults.resize, convention);
  if (spec.resize == Resize::Tiles && spec.edges != EdgeLimits{})
    fail("tiles need a fixed input.shape, not input.edges");
  spec.order = facts.order.orElse(family.defaults.order, convention);
  spec.normalization = settleNormalization(facts, family, picture, convention);
  spec.filter = facts.filter.orElse(spec.filter, convention);
  if (cropsCenter(spec.resize)) spec.cropFraction = facts.cropFraction.orElse(1, convention);
  spec.padding = facts.padding.orElse(family.defaults.padding, convention);
  sayWhatIsAssumed(info, family, convention);
}

std::string describe(const Normalization& normalization) {
  std::string name = nameIn(kNormalizations, normalization);
  const auto listed = [](const Triple& values) {
    return concat(values[0], " ", values[1], " ", values[2]);
  };
  if (!name.empty()) return name;
  return concat("scale ", normalization.scale, ", mean ", listed(normalization.mean), ", std ",
                listed(normalization.deviation));
}

}  // namespace vidette

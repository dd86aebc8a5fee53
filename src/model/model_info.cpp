#include "model/model_info.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "model/loader.hpp"
#include "model/readers/readers.hpp"
#include "model/recognize.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr Size kUsualSize{640, 640};

/// The input's size with its dynamic sides filled in.
Size concreteSize(const InputRoles& inputs, const Description& facts) {
  const Size stated = facts.inputSize.value.value_or(InputSize{}).size;
  const Size open = stated == Size{} ? kUsualSize : stated;
  return {inputs.fixedSize.width > 0 ? inputs.fixedSize.width : open.width,
          inputs.fixedSize.height > 0 ? inputs.fixedSize.height : open.height};
}

Recognition tryBlankPicture(Network& network, const InputRoles& roles, Description& facts) {
  const Size size = concreteSize(roles, facts);
  const std::size_t batch = std::max<std::size_t>(roles.fixedBatch, 1);
  InputTensors inputs(network, roles);
  inputs.reshape(batch, size);
  const std::unique_ptr<Request> request = network.createRequest();
  std::vector<Tensor> outputs;
  try {
    outputs = request->run(inputs.all());
  } catch (const std::exception& error) {
    fail<BackendError>("the model fails on a ", size.width, "x", size.height,
                       " picture: ", error.what(),
                       " If it needs another size, set input.shape in a model-info file.");
  }
  const int labelCount =
      facts.labels.value ? static_cast<int>(facts.labels.value->names.size()) : 0;
  return recognize({batchItem(outputs, 0, batch), size, facts.classCount.value.value_or(labelCount),
                    facts.anchors.value.value_or(std::vector<float>{})},
                   facts);
}

void settleSize(ModelInfo& info, const Family& family, const std::string& convention) {
  Description& facts = info.facts;
  const Size size = concreteSize(info.inputs, facts);
  if (info.inputs.fixedSize != Size{}) {
    facts.inputSize = {InputSize{.size = size}, "the input's shape"};
  } else if (family.edges != EdgeLimits{}) {
    facts.inputSize.offer({.edges = family.edges}, convention);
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

Normalization settleNormalization(Description& facts, const Family& family,
                                  const TensorInfo& picture, const std::string& convention) {
  // A quantised input was calibrated to span the normalised range, so bytes fill it as meant.
  if (sizeOf(picture.type) == 1 &&
      (picture.quantization == Quantization{} || !family.normalization)) {
    facts.normalization.offer(asBytes(picture), "the input's type");
  }
  if (family.normalization) facts.normalization.offer(*family.normalization, convention);
  if (facts.normalization.value) return *facts.normalization.value;
  fail(
      "the model does not say how its pixels are normalised. Give it the model-info "
      R"('{"input": {"normalization": "imagenet"}}', with imagenet (PyTorch), -1..1 (TensorFlow), 0..1 or 0..255.)");
}

void settlePreprocessing(ModelInfo& info, const Family& family, const TensorInfo& picture) {
  const std::string convention = concat("the ", family.name, " family");
  Description& facts = info.facts;
  PreprocessSpec& spec = info.preprocess;
  settleSize(info, family, convention);

  spec.layout = info.inputs.layout;
  spec.type = picture.type;
  spec.quantization = picture.quantization;
  spec.resize = facts.resize.orElse(family.resize, convention);
  spec.order = facts.order.orElse(family.order, convention);
  spec.normalization = settleNormalization(facts, family, picture, convention);
  spec.filter = facts.filter.orElse(spec.filter, convention);
  if (spec.resize == Resize::CenterCrop)
    spec.cropFraction = facts.cropFraction.orElse(1, convention);
  spec.padding = facts.padding.orElse(spec.padding, convention);
}

void checkLabelCount(const Labels& labels, int classes, const std::string& origin) {
  const auto count = static_cast<int>(labels.names.size());
  if (count == classes || (labels.onlyNamed && count < classes)) return;
  // Qualcomm's files end in a placeholder.
  if (labels.onlyNamed && count == classes + 1 && labels.names.back() == "unknown") return;
  if (labels.onlyNamed)
    fail("the model has ", classes, " classes, numbered from 0, but ", origin, " has ids up to ",
         count - 1);
  fail("the model has ", classes, " classes, but ", origin, " names ", count,
       ". Give one name for each class, in the model's order.",
       std::abs(count - classes) == 1 ? " One of the two may start with a background class." : "");
}

void settleLabels(ModelInfo& info) {
  Description& facts = info.facts;
  const int classes = info.fit.classCount;
  if (classes > 0 && facts.classCount.value.value_or(classes) != classes) {
    fail("the model has ", classes, " classes, but ", facts.classCount.origin, " says ",
         facts.classCount.value.value_or(0));
  }
  if (facts.labels.value) {
    info.labels = *facts.labels.value;
    if (classes > 0) checkLabelCount(info.labels, classes, facts.labels.origin);
  } else if (classes == kCocoClasses || classes == kCocoIds) {
    info.labels =
        facts.labels.orElse(classes == kCocoIds ? Labels::cocoById() : Labels::coco(), "assumed");
    info.assumptions.push_back(
        concat("has ", classes, " unnamed classes; assuming COCO's (give labels to change that)"));
  } else {
    info.assumptions.emplace_back(
        "does not name its classes; using their ids (give labels to name them)");
  }
}

}  // namespace

ModelInfo ModelInfo::of(Network& network, const fs::path& file, const ModelOptions& options) {
  ModelInfo info;
  info.facts = gatherFacts(network, file, options.modelInfo, options.labels);
  info.inputs = InputRoles::of(network, info.facts);
  const Recognition found = tryBlankPicture(network, info.inputs, info.facts);
  info.fit = found.fit;
  info.trialSize = concreteSize(info.inputs, info.facts);
  if (found.family->task == "instance-segmentation" || found.family->task == "pose") {
    info.assumptions.push_back(
        concat("is for ", found.family->task, "; this version gives only its boxes"));
  }
  settlePreprocessing(info, *found.family, network.inputs[info.inputs.picture]);
  if (found.family->task == "pose" && found.fit.level == Fit::Level::Likely)
    info.facts.labels.offer({{"person"}}, "its 17 keypoints");
  settleLabels(info);
  return info;
}

}  // namespace vidette

#include "model/model_info.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "model/readers/readers.hpp"
#include "model/recognize.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr Size kUsualSize{640, 640};

Description gatherFacts(const Network& network, const fs::path& file, const ModelOptions& options) {
  Description facts;
  if (!options.labels.empty()) facts.labels.offer(Labels::read(options.labels), options.labels);
  if (!options.modelInfo.empty()) {
    readModelInfo(JsonValue::read(options.modelInfo, "model-info file"), options.modelInfo, facts);
  }
  if (const fs::path beside = fs::path(file).replace_extension(".json"); fs::exists(beside)) {
    const JsonValue json = JsonValue::read(beside, "model-info file");
    if (isModelInfo(json)) readModelInfo(json, beside, facts);
  }
  // Repositories on the hub keep their ONNX files a folder below their configs.
  const fs::path folder = file.parent_path();
  readHuggingFace(folder, facts);
  if (folder.filename() == "onnx") readHuggingFace(folder.parent_path(), facts);
  readUltralytics(network.metadata, "the model's metadata", facts);
  return facts;
}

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
    fail("the model fails on a ", size.width, "x", size.height, " picture: ", error.what(),
         " If it needs another size, set input.shape in a model-info file.");
  }
  const int labelCount =
      facts.labels.value ? static_cast<int>(facts.labels.value->names.size()) : 0;
  return recognize(
      {batchItem(outputs, 0, batch), size, facts.classCount.value.value_or(labelCount)}, facts);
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

/// An integer input without quantisation takes the picture's bytes, centred if it is signed.
void offerByteInput(const TensorInfo& picture, Description& facts) {
  if (picture.quantization != Quantization{}) return;
  if (picture.type == DataType::Uint8) facts.normalization.offer(kBytes, "the input's type");
  if (picture.type == DataType::Int8) {
    facts.normalization.offer({.mean = {128, 128, 128}}, "the input's type");
  }
}

void settlePreprocessing(ModelInfo& info, const Family& family, const TensorInfo& picture) {
  const std::string convention = concat("the ", family.name, " family");
  Description& facts = info.facts;
  PreprocessSpec& spec = info.preprocess;
  settleSize(info, family, convention);
  offerByteInput(picture, facts);
  spec.layout = info.inputs.layout;
  spec.type = picture.type;
  spec.quantization = picture.quantization;
  spec.resize = facts.resize.orElse(family.resize, convention);
  spec.order = facts.order.orElse(family.order, convention);
  spec.normalization = facts.normalization.orElse(family.normalization, convention);
  spec.padding = facts.padding.orElse(spec.padding, convention);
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
    if (classes > 0 && std::cmp_not_equal(info.labels.names.size(), classes)) {
      fail("the model has ", classes, " classes, but ", facts.labels.origin, " names ",
           info.labels.names.size(), ". Give one name for each class, in the model's order.");
    }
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
  info.facts = gatherFacts(network, file, options);
  info.inputs = InputRoles::of(network, info.facts);
  const Recognition found = tryBlankPicture(network, info.inputs, info.facts);
  info.fit = found.fit;
  settlePreprocessing(info, *found.family, network.inputs[info.inputs.picture]);
  settleLabels(info);
  return info;
}

}  // namespace vidette

#include "model/model_info.hpp"

#include <algorithm>
#include <array>

#include "model/decoding.hpp"
#include "model/loader.hpp"
#include "model/readers/readers.hpp"
#include "model/sound_input.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr Size kUsualSize{640, 640};

/// The input's size with its dynamic sides filled in.
Size concreteSize(const InputRoles& inputs, const Description& facts,
                  const TrainingDefaults* defaults) {
  Size open = facts.inputSize.value.value_or(InputSize{}).size;
  if (open == Size{} && defaults != nullptr) open = defaults->size;
  if (open == Size{}) open = kUsualSize;
  return {inputs.fixedSize.width > 0 ? inputs.fixedSize.width : open.width,
          inputs.fixedSize.height > 0 ? inputs.fixedSize.height : open.height};
}

Recognition tryBlankInput(Network& network, ModelInfo& info) {
  const Size size = info.trialSize;
  const std::size_t batch = std::max<std::size_t>(info.inputs.fixedBatch, 1);
  InputTensors inputs(network, info.inputs);
  inputs.reshape(batch, size);
  const std::unique_ptr<Request> request = network.createRequest();
  std::vector<Tensor> outputs;
  try {
    outputs = request->run(inputs.all());
  } catch (const std::exception& error) {
    if (info.sound)
      fail<BackendError>("the model fails on ", size.width, " samples of silence: ", error.what());
    fail<BackendError>("the model fails on a ", size.width, "x", size.height,
                       " picture: ", error.what(),
                       " If it needs another size, set input.shape in a model-info file.");
  }
  for (const Tensor& output : outputs) info.trialShapes.push_back(output.info.shape);
  const bool anySize = info.inputs.fixedSize.width == 0;
  return recognize({batchItem(outputs, 0, batch), size, {.anySize = anySize}},
                   info.sound.has_value(), info.facts);
}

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

Normalization settleNormalization(Description& facts, const Family& family,
                                  const TensorInfo& picture, const std::string& convention) {
  // A quantised input was calibrated to span the normalised range, so bytes fill it as meant.
  if (sizeOf(picture.type) == 1 &&
      (picture.quantization == Quantization{} || !family.defaults.normalization)) {
    facts.normalization.offer(asBytes(picture), "the input's type");
  }
  if (family.defaults.normalization)
    facts.normalization.offer(*family.defaults.normalization, convention);
  if (facts.normalization.value) return *facts.normalization.value;
  fail(
      "the model does not say how its pixels are normalised. Give it the model-info "
      R"('{"input": {"normalization": "imagenet"}}', with imagenet (PyTorch), -1..1 (TensorFlow), 0..1 or 0..255.)");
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
}

void settleWindows(ModelInfo& info, const Network& network, const TrainingDefaults* defaults) {
  // Until the family is known, the window is YAMNet's, which other models take too.
  const SoundSpec habit = defaults != nullptr && defaults->sound
                              ? *defaults->sound
                              : SoundSpec{.windowSeconds = 0.975F};
  SoundInput input = settleSound(habit, info.facts, network.inputs[info.inputs.main]);
  info.sound = input.spec;
  info.inputs.soundShape = std::move(input.shape);
  info.trialSize = {
      input.spec.anyLength ? std::min(input.spec.window, input.spec.rate) : input.spec.window, 1};
}

bool listens(const Network& network, const Description& facts) {
  const Family* named = namedFamily(facts);
  if (facts.sound.value || (named != nullptr && named->defaults.sound)) return true;
  return (named == nullptr || named->task == Task::Raw) && takesSound(network);
}

/// For outputs that nothing here will decode, only the preprocessing matters.
Recognition withoutDecoder(const Description& facts) {
  const Family* named = namedFamily(facts);
  return {named != nullptr ? named : &*std::ranges::find(families(), "raw", &Family::name)};
}

void settleInput(Network& network, const ModelOptions& options, ModelInfo& info) {
  const bool sound = listens(network, info.facts);
  const Family* named = namedFamily(info.facts);
  const TrainingDefaults* defaults = named != nullptr ? &named->defaults : nullptr;
  info.inputs = InputRoles::of(network, info.facts, sound);
  info.trialSize = concreteSize(info.inputs, info.facts, defaults);
  if (sound) settleWindows(info, network, defaults);
  try {
    info.recognition = tryBlankInput(network, info);
  } catch (const BackendError&) {
    throw;
  } catch (const Error&) {
    if (!options.undecoded) throw;
  }
  const Family& family = info.family();
  if (sound) {
    settleWindows(info, network, &family.defaults);
    if (family.task == Task::AudioClassification && family.name != "yamnet" &&
        !info.facts.sound.value)
      info.assumptions.emplace_back(
          "does not state its sample rate; assuming 16 kHz (set input.audio.rate in a model-info "
          "file to change it)");
    return;
  }
  settlePreprocessing(info, family, network.inputs[info.inputs.main]);
  if (const External* external = info.recognition.external;
      external != nullptr && external->finishInput) {
    if (info.preprocess.type != DataType::Float32)
      fail("the architecture ", external->name,
           " needs a float32 input for its preprocess function");
    info.preprocess.finish = external->finishInput;
  }
}

/// A model that has an input and nothing else.
class InputOnly final : public Network, public Request {
 public:
  std::unique_ptr<Request> createRequest() override { return std::make_unique<InputOnly>(); }
  void save(const fs::path& /*path*/) override {}
  std::vector<Tensor> run(std::span<const Tensor> /*inputs*/) override { return {}; }
};

}  // namespace

ModelInfo ModelInfo::of(Network& network, const fs::path& file, const ModelOptions& options) {
  ModelInfo info;
  info.file = file;
  info.facts = gatherFacts(network, file, options);
  info.recognition = withoutDecoder(info.facts);
  try {
    settleInput(network, options, info);
  } catch (const BackendError&) {
    throw;
  } catch (const Error& error) {
    if (!options.undecoded) throw;
    info.unfeedable = error.what();
    const Shape& shape = network.inputs.empty() ? Shape{} : network.inputs[0].shape;
    info.inputs.fixedBatch = shape.size() > 1 && shape[0] == kDynamic ? 0 : 1;
  }
  info.decoding.stage = file.stem();
  if (!options.undecoded)
    info.decoding = settleDecoding(info.recognition, options, file, info.facts, info.assumptions);
  info.decoding.pixels = info.preprocess.normalization;
  info.decoding.order = info.preprocess.order;
  return info;
}

ModelInfo ModelInfo::ofInput(const TensorInfo& input, const ModelOptions& options) {
  InputOnly network;
  network.inputs = {input};
  ModelOptions undecoded = options;
  undecoded.undecoded = true;
  return of(network, {}, undecoded);
}

}  // namespace vidette

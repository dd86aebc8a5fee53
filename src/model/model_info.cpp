#include "model/model_info.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "model/decoding.hpp"
#include "model/loader.hpp"
#include "model/picture_input.hpp"
#include "model/plausibility.hpp"
#include "model/readers/readers.hpp"
#include "model/sound_input.hpp"
#include "model/trial.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

void settleWindows(ModelInfo& info, const Network& network, const TrainingDefaults* defaults) {
  // Until the family is known, the window is YAMNet's or Silero's, which other models take too.
  const SoundSpec unknown{.windowSeconds = info.inputs.states.empty() ? 0.975F : 0.036F};
  const SoundSpec habit = defaults != nullptr ? defaults->sound.value_or(unknown) : unknown;
  SoundInput input = settleSound(habit, info.facts, network.inputs[info.inputs.main]);
  info.sound = input.spec;
  info.inputs.soundRate = input.spec.rate;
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

/// Tries each way in which a model whose every axis is dynamic could take a picture.
Answer runOnBlank(Network& network, ModelInfo& info) {
  const Shape& shape = network.inputs[info.inputs.main].shape;
  const bool open = !info.sound && shape[1] == kDynamic && shape[3] == kDynamic;
  try {
    return answerToBlank(network, info);
  } catch (const BackendError&) {
    if (!open) throw;
    for (const auto& [layout, channels] :
         {std::pair(Layout::Nhwc, 3), {Layout::Nhwc, 1}, {Layout::Nchw, 1}}) {
      ModelInfo other = info;
      other.facts.layout = {other.inputs.layout = layout, "a trial"};
      if (other.inputs.channels = channels; channels == 1)
        other.facts.order = {ChannelOrder::Gray, "a trial"};
      try {
        Answer answer = answerToBlank(network, other);
        info = std::move(other);
        return answer;
      } catch (const BackendError&) {  // NOLINT(bugprone-empty-catch): the first cause is told.
      }
    }
    throw;
  }
}

/// Runs the trial once for each family that asks.
class Trials {
 public:
  Trials(Network& network, const ModelInfo& info) : network_(network), info_(info) {}

  const Answer& operator()(const Family& family) {
    if (answers_.contains(&family)) return answers_.at(&family);
    ModelInfo supposed = info_;
    if (!supposed.sound) {
      const TensorInfo& picture = network_.inputs[info_.inputs.main];
      if (!family.defaults.normalization && sizeOf(picture.type) > 1)
        supposed.facts.normalization.offer(kZeroToOne, "");
      settlePreprocessing(supposed, family, picture);
    }
    return answers_[&family] = answerToTrial(network_, supposed);
  }

 private:
  Network& network_;
  const ModelInfo info_;
  std::map<const Family*, Answer> answers_;
};

void recognizeByTrial(Network& network, const ModelOptions& options, ModelInfo& info) {
  const Answer blank = runOnBlank(network, info);
  for (const OwnedTensor& output : blank.outputs) info.trialShapes.push_back(output.info.shape);
  Trials trials(network, info);
  try {
    const std::vector<Tensor> outputs = blank.views();
    const Evidence evidence{
        outputs,
        info.trialSize,
        {.anySize = info.inputs.fixedSize.width == 0, .states = info.inputs.states.size()}};
    info.recognition = recognize(evidence, info.sound.has_value(), info.facts, std::ref(trials));
  } catch (const BackendError&) {
    throw;
  } catch (const Error&) {
    if (!options.undecoded) throw;
  }
  Answer answer = trials(info.family());
  if (isJudged(info.recognition)) decode(info.recognition, trialDecoding(), answer);
  info.answer = std::make_shared<const Answer>(std::move(answer));
}

void settleInput(Network& network, const ModelOptions& options, ModelInfo& info) {
  const bool sound = listens(network, info.facts);
  const Family* named = namedFamily(info.facts);
  const TrainingDefaults* defaults = named != nullptr ? &named->defaults : nullptr;
  info.inputs = InputRoles::of(network, info.facts, sound);
  info.trialSize = concreteSize(info.inputs, info.facts, defaults);
  if (sound) settleWindows(info, network, defaults);
  recognizeByTrial(network, options, info);
  const Family& family = info.family();
  if (sound) {
    settleWindows(info, network, &family.defaults);
    if (family.task == Task::AudioClassification &&
        info.recognition.match.level != FamilyMatch::Level::Certain && !info.facts.sound.value)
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
  return of(network, file, options, gatherFacts(network, file, options));
}

ModelInfo ModelInfo::of(Network& network, const fs::path& file, const ModelOptions& options,
                        Description facts) {
  ModelInfo info;
  info.file = file;
  info.facts = std::move(facts);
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

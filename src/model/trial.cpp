#include "model/trial.hpp"

#include "model/loader.hpp"
#include "model/trial_picture.hpp"
#include "preprocess/preprocessor.hpp"
#include "preprocess/sound_features.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

[[noreturn]] void refuseRun(const ModelInfo& info, Size size, const char* cause) {
  if (info.sound) fail<BackendError>("the model fails on ", size.width, " samples: ", cause);
  fail<BackendError>("the model fails on a ", size.width, "x", size.height, " picture: ", cause,
                     info.inputs.fixedSize == size
                         ? ""
                         : " If it needs another size, set input.shape in a model-info file.");
}

Answer runOnce(Network& network, const ModelInfo& info, const Placement& placement,
               const std::function<void(const Tensor&)>& write) {
  const std::size_t batch = std::max<std::size_t>(info.inputs.fixedBatch, 1);
  InputTensors inputs(network, info.inputs);
  inputs.reshape(batch, placement.input);
  write(inputs.item(0));
  const std::unique_ptr<Request> request = network.createRequest();
  std::vector<Tensor> outputs;
  try {
    outputs = request->run(inputs.all());
  } catch (const std::exception& error) {
    refuseRun(info, placement.input, error.what());
  }
  Answer answer{.batch = batch, .placement = placement};
  for (const Tensor& output : info.inputs.withoutState(outputs))
    answer.outputs.push_back(copyOf(output));
  return answer;
}

Answer runOnPicture(Network& network, const ModelInfo& info, const PreprocessSpec& spec,
                    const ImageView& image) {
  const Placement placement = placeTrimmed(spec, image, Rect::of(image.size));
  return runOnce(network, info, placement, [&](const Tensor& item) {
    Preprocessor preprocessor(spec);
    preprocessor.writePadding(placement, item.data);
    preprocessor.writeContent(image, placement, item.data);
  });
}

}  // namespace

Answer answerToBlank(Network& network, const ModelInfo& info) {
  return runOnce(network, info, {.region = Rect::of(info.trialSize), .input = info.trialSize},
                 [](const Tensor& /*zeros*/) {});
}

Answer answerToTrial(Network& network, const ModelInfo& info) {
  if (const std::optional<SoundSpec>& sound = info.sound) {
    std::vector<float> samples(info.trialSize.width);
    writeTrialSound(samples, sound->rate);
    return runOnce(network, info, {.input = info.trialSize},
                   [&](const Tensor& item) { SoundFeatures(*sound).write(samples, item); });
  }
  PreprocessSpec spec = info.preprocess;
  spec.size = info.trialSize;
  spec.edges = {};
  spec.trimStep = 0;
  spec.finish = nullptr;  // An application's function is for its own pictures.
  if (spec.resize == Resize::Tiles) spec.resize = Resize::Stretch;
  return runOnPicture(network, info, spec, trialPicture());
}

Answer answerTo(Network& network, const ModelInfo& info, const ImageView& image) {
  return runOnPicture(network, info, info.preprocess, image);
}

void decode(const Recognition& recognition, const DecoderSpec& spec, Answer& answer) {
  const Placement& placement = answer.placement;
  const std::unique_ptr<Decoder> decoder = recognition.makeDecoder(spec);
  answer.scene = {};
  decoder->decode(answer.views(), {placement.input, placement.content}, answer.scene);
  if (!placement.region.empty())
    mapObjects(answer.scene, placement.toTensor.inverse(), placement.region.box());
  answer.doubt = decoder->doubt();
}

}  // namespace vidette

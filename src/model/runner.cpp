#include "model/runner.hpp"

namespace vidette {

Sample Sample::of(const Model& model, const ImageView& image, Rect region) {
  return {image, place(model.info.preprocess, image, region)};
}

Sample Sample::of(const SoundSpec& spec, std::span<const float> sound) {
  return {.placement = {.input = {SoundFeatures::paddedLength(spec, sound.size()), 1}},
          .sound = sound};
}

Runner::Runner(const Model& model, RunnerClocks& clocks)
    : model_(model),
      clocks_(clocks),
      preprocessor_(model.info.preprocess),
      features_(model.info.sound),
      inputs_(*model.network, model.info.inputs),
      request_(model.network->createRequest()),
      decoder_(model.info.recognition.makeDecoder(model.info.decoding)) {}

void Runner::preprocess(std::span<const Sample> samples, std::size_t batch) {
  const StepClock::Scope timed(clocks_.preprocess);
  if (inputs_.reshape(batch, samples.front().placement.input)) paddedAround_.assign(batch, {});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto& [image, placement, sound] = samples[i];
    const Tensor item = inputs_.item(i);
    if (features_) {
      features_->write(sound, item);
      continue;
    }
    if (paddedAround_[i] != placement.content) preprocessor_.writePadding(placement, item.data);
    paddedAround_[i] = placement.content;
    preprocessor_.writeContent(image, placement, item.data);
  }
}

std::vector<Scene> Runner::run(std::span<const Sample> samples) {
  const std::size_t batch = std::max(samples.size(), model_.info.inputs.fixedBatch);
  preprocess(samples, batch);
  std::vector<Tensor> outputs;
  {
    const StepClock::Scope timed(clocks_.inference);
    outputs = request_->run(inputs_.all());
  }
  const StepClock::Scope timed(clocks_.decode);
  std::vector<Scene> scenes(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    decoder_->decode(batchItem(outputs, i, batch), samples[i].placement.input, scenes[i]);
    if (!features_) mapBack(scenes[i], samples[i].placement);
  }
  return scenes;
}

void mapBack(Scene& scene, const Placement& placement) {
  mapObjects(scene, placement.toTensor.inverse(), placement.region.box());
}

}  // namespace vidette

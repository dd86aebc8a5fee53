#include "model/runner.hpp"

#include "model/plausibility.hpp"
#include "util/fail.hpp"

namespace vidette {

Sample Sample::of(const ModelInfo& model, const ImageView& image, Rect region) {
  return {image, placeTrimmed(model.preprocess, image, region)};
}

Sample Sample::of(const SoundSpec& spec, std::span<const float> sound) {
  return {.placement = {.input = {SoundFeatures::paddedLength(spec, sound.size()), 1}},
          .sound = sound};
}

Runner::Runner(const Model& model, RunnerClocks& clocks)
    : model_(model),
      clocks_(clocks),

      features_(model.info.sound),
      inputs_(*model.network, model.info.inputs),
      request_(model.network->createRequest()),
      given_(model.network->inputs) {
  if (model.info.unfeedable.empty()) preprocessor_.emplace(model.info.preprocess);
  if (!model.options.undecoded) decoder_ = model.info.recognition.makeDecoder(model.info.decoding);
}

std::span<const Tensor> Runner::preprocess(std::span<const Sample> samples, std::size_t batch) {
  const StepClock::Scope timed(clocks_.preprocess);
  if (!samples.front().tensors.empty()) {
    std::vector<std::span<const HeldTensor>> items;
    for (const Sample& sample : samples) items.push_back(sample.tensors);
    return given_.gather(items, batch);
  }
  if (!preprocessor_) fail(model_.info.unfeedable);
  if (inputs_.reshape(batch, samples.front().placement.input)) paddedAround_.assign(batch, {});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto& [image, placement, sound, tensors, decoding, state] = samples[i];
    const Tensor item = inputs_.item(i);
    if (features_) {
      features_->write(sound, item);
      continue;
    }
    if (paddedAround_[i] != placement.content) preprocessor_->writePadding(placement, item.data);
    paddedAround_[i] = placement.content;
    preprocessor_->writeContent(image, placement, item.data);
  }
  return inputs_.all();
}

Decoder& Runner::decoderFor(const std::shared_ptr<const DecoderSpec>& spec) {
  if (!spec) return *decoder_;
  if (const auto known = otherDecoders_.find(spec); known != otherDecoders_.end())
    return *known->second;
  constexpr std::size_t kMostKept = 16;
  if (otherDecoders_.size() == kMostKept) otherDecoders_.clear();
  return *otherDecoders_.emplace(spec, model_.info.recognition.makeDecoder(*spec)).first->second;
}

std::vector<Scene> Runner::run(std::span<const Sample> samples) {
  const std::size_t batch = std::max(samples.size(), model_.info.inputs.fixedBatch);
  const std::span<const Tensor> inputs = preprocess(samples, batch);
  const InputRoles& roles = model_.info.inputs;
  CarriedState* state = roles.states.empty() ? nullptr : samples.front().state.get();
  std::vector<Tensor> outputs;
  {
    const StepClock::Scope timed(clocks_.inference);
    outputs = state ? request_->run(state->applyTo(inputs, roles)) : request_->run(inputs);
  }
  if (state) state->keep(outputs, roles);
  if (samples.front().tensors.empty()) outputs = roles.withoutState(std::move(outputs));
  const StepClock::Scope timed(clocks_.decode);
  std::vector<Scene> scenes(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::vector<Tensor> own = batchItem(outputs, i, batch);
    const Placement& placement = samples[i].placement;
    if (decoder_) {
      Decoder& decoder = decoderFor(samples[i].decoding);
      decoder.decode(own, {placement.input, placement.content}, scenes[i]);
      if (const std::string doubt = decoder.doubt(); !doubt.empty())
        model_.doubt->offer(describeDoubt(model_.family().name, doubt));
      if (!features_) mapBack(scenes[i], placement);
    } else {
      for (const Tensor& output : own) scenes[i].tensors.push_back(outputs_.dequantized(output));
    }
  }
  return scenes;
}

void mapBack(Scene& scene, const Placement& placement) {
  mapObjects(scene, placement.toTensor.inverse(), placement.region.box());
}

}  // namespace vidette

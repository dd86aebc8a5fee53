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
      given_(*model.network) {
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
    const Placement& placement = samples[i].placement;
    const Tensor item = inputs_.item(i);
    if (features_) {
      features_->write(samples[i].sound, item);
      continue;
    }
    if (paddedAround_[i] != placement.content) preprocessor_->writePadding(placement, item.data);
    paddedAround_[i] = placement.content;
    preprocessor_->writeContent(samples[i].image, placement, item.data);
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

std::vector<Tensor> Runner::infer(std::span<const Tensor> inputs, const Sample& first) {
  const StepClock::Scope timed(clocks_.inference);
  const InputRoles& roles = model_.info.inputs;
  CarriedState* state = roles.states.empty() ? nullptr : first.state.get();
  std::vector<Tensor> withState;
  if (state) inputs = withState = state->applyTo(inputs, roles);
  // Decoders read all of their outputs anyway, but for the prototypes of masks.
  const bool leavesOutputs = !first.tensors.empty() || model_.options.deviceTensors ||
                             (decoder_ && model_.family().task == Task::InstanceSegmentation);
  std::vector<Tensor> outputs =
      leavesOutputs ? request_->runOnDevice(inputs) : request_->run(inputs);
  if (first.bytesMoved && !model_.network->isOnCpu()) countMoved(inputs, outputs, first.bytesMoved);
  if (state) state->keep(outputs, roles);
  return first.tensors.empty() ? roles.withoutState(std::move(outputs)) : outputs;
}

std::vector<Scene> Runner::run(std::span<const Sample> samples) {
  // Off the CPU, each size of batch would be one more shape to prepare for.
  const std::size_t least =
      model_.network->isOnCpu() ? model_.info.inputs.fixedBatch : model_.batchSize;
  const std::size_t batch = std::max(samples.size(), least);
  const std::vector<Tensor> outputs = infer(preprocess(samples, batch), samples.front());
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
      for (const Tensor& output : own)
        scenes[i].tensors.push_back(output.memory
                                        ? std::make_shared<OwnedTensor>(keptWhereItIs(output))
                                        : outputs_.dequantized(output));
    }
  }
  return scenes;
}

void mapBack(Scene& scene, const Placement& placement) {
  mapObjects(scene, placement.toTensor.inverse(), placement.region.box());
}

}  // namespace vidette

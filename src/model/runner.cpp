#include "model/runner.hpp"

namespace vidette {

Runner::Runner(const Model& model, RunnerClocks& clocks)
    : model_(model),
      clocks_(clocks),
      preprocessor_(model.info.preprocess),
      inputs_(*model.network, model.info.inputs),
      request_(model.network->createRequest()),
      decoder_(model.info.fit.makeDecoder(model.decoding)) {}

void Runner::preprocess(std::span<const Picture> pictures, std::size_t batch) {
  const StepClock::Scope timed(clocks_.preprocess);
  if (inputs_.reshape(batch, pictures.front().placement.input)) paddedAround_.assign(batch, {});
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const auto& [image, placement] = pictures[i];
    void* item = inputs_.pictures().batchItem(i).data;
    if (paddedAround_[i] != placement.content) preprocessor_.writePadding(placement, item);
    paddedAround_[i] = placement.content;
    preprocessor_.writeContent(image, placement, item);
  }
}

std::vector<Scene> Runner::run(std::span<const Picture> pictures) {
  const std::size_t batch = std::max(pictures.size(), model_.info.inputs.fixedBatch);
  preprocess(pictures, batch);
  std::vector<Tensor> outputs;
  {
    const StepClock::Scope timed(clocks_.inference);
    outputs = request_->run(inputs_.all());
  }
  const StepClock::Scope timed(clocks_.decode);
  std::vector<Scene> scenes(pictures.size());
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const Placement& placement = pictures[i].placement;
    decoder_->decode(batchItem(outputs, i, batch), placement.input, scenes[i]);
    mapObjects(scenes[i], placement.toTensor.inverse(), placement.region.box());
  }
  return scenes;
}

}  // namespace vidette

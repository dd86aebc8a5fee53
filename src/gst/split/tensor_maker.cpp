#include "gst/split/tensor_maker.hpp"

#include "gst/meta/sound_meta.hpp"
#include "util/fail.hpp"

namespace vidette {

TensorMaker::TensorMaker(const ModelInfo& model, std::vector<TensorInfo> inputs)
    : model_(std::make_shared<const ModelInfo>(model)),
      inputs_(std::move(inputs)),
      features_(model.sound) {
  if (!model.unfeedable.empty()) fail(model.unfeedable);
  if (!model.inputs.states.empty())
    fail(model.stage(),
         " keeps state between inferences. Use vdtinfer alone, without vdtpreprocess.");
  preprocessor_ = std::make_unique<Preprocessor>(model.preprocess);
  const bool anySize =
      model.sound ? model.sound->anyLength : model.preprocess.edges != EdgeLimits{};
  const Size fixed = model.sound ? Size{model.sound->window, 1} : model.preprocess.size;
  std::vector<TensorInfo> items = inputs_;
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i].shape = model.inputs.shapeOf(inputs_[i], i, 1, anySize ? Size{} : fixed);
  caps_ = tensorCaps(items);
}

TensorItem TensorMaker::itemOf(const Sample& sample) {
  TensorItem item{.placement = sample.placement};
  const InputRoles& roles = model_->inputs;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    TensorInfo info = inputs_[i];
    info.shape = roles.shapeOf(inputs_[i], i, 1, sample.placement.input);
    roles.fillAuxiliary(item.tensors.emplace_back(pool_.takeAligned(info)).view, i,
                        sample.placement.input);
  }
  const Tensor& main = item.tensors[roles.main].view;
  if (features_) {
    features_->write(sample.sound, main);
  } else {
    preprocessor_->writePadding(sample.placement, main.data);
    preprocessor_->writeContent(sample.image, sample.placement, main.data);
  }
  return item;
}

// The feeder's bookkeeping is done with empty results, on a buffer that only collects it.
TensorFrame TensorMaker::frameOf(GstBuffer* buffer, StreamState& stream, Feeder& feeder) {
  const Work work = feeder.take(buffer, stream, false);
  TensorFrame frame{.pts = GST_BUFFER_PTS(buffer), .duration = GST_BUFFER_DURATION(buffer)};
  for (std::size_t i = 0; i < work.tasks.size(); ++i)
    frame.items.emplace_back(itemOf(work.tasks[i].sample)).share = work.shares[i];
  BufferRef noted = share(buffer);
  std::vector<Scene> nothing(work.tasks.size());
  work.attach(noted, nothing);
  frame.record = *sceneRecordOf(noted.get());
  if (model_->recognition.match.enlargement > 0 && model_->preprocess.channels() == 1)
    frame.picture = {gst_sample_new(buffer, stream.caps(), nullptr, nullptr), gst_sample_unref};
  return frame;
}

void TensorMaker::addWindows(const Work& work, const std::string& source, const GstSegment& segment,
                             TensorBatch& batch) {
  if (!work.attach) return;
  BufferRef noted(gst_buffer_new());
  setSoundRecord(noted, {source});
  std::vector<Scene> nothing(work.tasks.size());
  work.attach(noted, nothing);
  auto task = work.tasks.begin();
  for (Scene& window : soundRecordOf(noted.get()).windows) {
    TensorFrame& frame = batch.frames.emplace_back();
    if (window.inferred) frame.items.push_back(itemOf((task++)->sample));
    if (segment.format == GST_FORMAT_TIME)
      frame.pts = gst_segment_position_from_stream_time(
          &segment, GST_FORMAT_TIME, std::max<std::int64_t>(window.ptsNs.value_or(0), 0));
    frame.duration = window.durationNs.value_or(0);
    frame.record.scene = std::move(window);
  }
  batch.frames.back().lastWindow = work.endsRun;
}

}  // namespace vidette

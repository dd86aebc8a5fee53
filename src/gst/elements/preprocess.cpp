#include "gst/base/convert_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/inference/batch_streams.hpp"
#include "gst/inference/infer_caps.hpp"
#include "gst/inference/model_properties.hpp"
#include "gst/inference/neighbours.hpp"
#include "gst/meta/sound_meta.hpp"
#include "gst/split/tensor_maker.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

class Preprocess final : public ConvertElement {
 public:
  void declare(Properties& properties) override {
    declareSelectionProperties(properties, options_);
    gpu().declare(properties);
    properties.text(
        "model-info",
        "JSON file or text that describes the model's input. Not needed if vdtinfer follows",
        options_.modelInfo);
    properties.number(
        "tensor-width",
        "Tensor width in pixels (0: from model-info or the caps). Not needed if vdtinfer follows",
        width_, 0, kMaxInputSide);
    properties.number(
        "tensor-height",
        "Tensor height in pixels (0: from model-info or the caps). Not needed if vdtinfer follows",
        height_, 0, kMaxInputSide);
  }

  void start() override {
    passes_ = isWantedAsVideo();
    if (passes_) return;
    auto maker = std::make_shared<TensorMaker>(takerOfTensors());
    if (options_.chained) requireChainable(*maker->model());
    const std::scoped_lock lock(mutex_);
    maker_ = std::move(maker);
  }

  void stop() override {
    ConvertElement::stop();
    passes_ = false;
    const std::scoped_lock lock(mutex_);
    maker_.reset();
  }

 protected:
  bool sinkEvent(EventRef event) override {
    return passes_
               ? FilterElement::sinkEvent(std::move(event))  // NOLINT(bugprone-parent-virtual-call)
               : ConvertElement::sinkEvent(std::move(event));
  }

  bool sinkQuery(GstQuery* query) override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call)
    return passes_ ? FilterElement::sinkQuery(query) : ConvertElement::sinkQuery(query);
  }

  bool sourceQuery(GstQuery* query) override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call)
    return passes_ ? FilterElement::sourceQuery(query) : ConvertElement::sourceQuery(query);
  }

  CapsRef sinkCaps() const override {
    const std::scoped_lock lock(mutex_);
    return maker_ ? parseCaps(mediaFor(*maker_->model())) : ConvertElement::sinkCaps();
  }

  void flush() override {
    feeder_.reset();
    streams_.reset();
  }

  void finishRun() override {
    if (!feeder_) return;
    TensorBatch batch;
    maker_->addWindows(feeder_->finish(), source_, runSegment_, batch);
    pushWindows(std::move(batch));
  }

  GstFlowReturn chain(BufferRef buffer) override {
    if (passes_) return gst_pad_push(sourcePad(), buffer.release());
    TensorBatch batch{.rate = {stream().info().fps_n, stream().info().fps_d}};
    if (isNamed(stream().caps(), kBatchMedia)) {
      if (!streams_) streams_.emplace([this] { return makeFeeder(); });
      std::vector<BatchStream> streams = readBatch(buffer.get());
      streams_->forEachBuffer(
          streams, [&](unsigned index, auto& child, StreamState& state, Feeder& feeder) {
            batch.frames.push_back(maker_->frameOf(GST_BUFFER_CAST(child.get()), state, feeder));
            batch.frames.back().stream = index;
          });
    } else {
      if (!feeder_) feeder_ = makeFeeder();
      if (maker_->model()->sound) return listen(buffer.get());
      batch.frames.push_back(maker_->frameOf(buffer.get(), stream(), *feeder_));
    }
    return pushBatch(std::move(batch), GST_BUFFER_PTS(buffer.get()),
                     GST_BUFFER_DURATION(buffer.get()));
  }

 private:
  /// Whether the vdtinfer that follows is to give video, for which it takes the frames themselves.
  bool isWantedAsVideo() {
    const CapsRef wanted(gst_pad_peer_query_caps(sourcePad(), nullptr));
    if (gst_caps_can_intersect(wanted.get(), parseCaps(kTensorCaps).get())) return false;
    const auto taker = kTaker.ask(sourcePad()).value_or(nullptr);
    if (!taker)
      fail<UsageError>(
          "the downstream element does not accept tensors. Put vdtinfer after this element.");
    if (options_.chained || options_.interval > 1 ||
        (!options_.modelInfo.empty() && taker->model().options.modelInfo.empty()))
      fail<UsageError>(
          "vdtinfer outputs video here, so it does its own preprocessing. Set model-info, "
          "inference-interval and inference-region on it.");
    return true;
  }

  TensorMaker takerOfTensors() {
    if (const auto taker = kTaker.ask(sourcePad()).value_or(nullptr)) {
      const Model& model = taker->model();
      if (!options_.modelInfo.empty() && model.options.modelInfo.empty())
        return {ModelInfo::ofInput(model.network->inputs.at(model.info.inputs.main), options_),
                {model.network->inputs[model.info.inputs.main]}};
      return {model.info, model.network->inputs};
    }
    const std::vector<TensorInfo> wanted =
        tensorsIn(CapsRef(gst_pad_peer_query_caps(sourcePad(), nullptr)).get());
    const auto side = [](unsigned length) { return length > 0 ? std::int64_t{length} : kDynamic; };
    const TensorInfo input =
        wanted.empty()
            ? TensorInfo{"images", DataType::Float32, {1, 3, side(height_), side(width_)}}
            : wanted[0];
    return {ModelInfo::ofInput(input, options_), {input}};
  }

  std::unique_ptr<Feeder> makeFeeder() {
    const ModelInfo& model = *maker_->model();
    const FeederOptions options{
        .interval = static_cast<unsigned>(options_.interval),
        .objectClasses = options_.objectClasses,
        .warn = [this](const std::string& text) { postWarning(gst(), text); }};
    if (model.sound) return makeSoundFeeder(model, options);
    return (options_.chained ? makeObjectFeeder : makeFrameFeeder)(model, options);
  }

  GstFlowReturn listen(GstBuffer* buffer) {
    source_ = soundRecordOf(buffer).source;
    runSegment_ = stream().segment();
    TensorBatch batch;
    maker_->addWindows(feeder_->take(buffer, stream(), false), source_, runSegment_, batch);
    return pushWindows(std::move(batch));
  }

  GstFlowReturn pushWindows(TensorBatch windows) {
    GstFlowReturn flow = GST_FLOW_OK;
    for (auto window = windows.frames.begin();
         window != windows.frames.end() && flow == GST_FLOW_OK; ++window)
      flow = pushBatch({{*window}}, window->pts, window->duration);
    return flow;
  }

  GstFlowReturn pushBatch(TensorBatch batch, GstClockTime pts, GstClockTime duration) {
    batch.model = maker_->model();
    BufferRef out = makeTensorBuffer(std::move(batch));
    GST_BUFFER_PTS(out.get()) = pts;
    GST_BUFFER_DURATION(out.get()) = duration;
    return push(std::move(out), maker_->caps());
  }

  ModelOptions options_;
  unsigned width_ = 0;
  unsigned height_ = 0;
  std::atomic<bool> passes_ = false;

  mutable std::mutex mutex_;  ///< Guards `maker_` against queries while it starts or stops.
  std::shared_ptr<TensorMaker> maker_;
  std::unique_ptr<Feeder> feeder_;
  std::optional<BatchStreams> streams_;
  std::string source_;
  GstSegment runSegment_{};
};

}  // namespace

GType preprocessType() {
  static const GType kType = registerType({
      .name = "vdtpreprocess",
      .typeName = "VdtPreprocess",
      .title = "Tensor preprocessor",
      .category = "Filter/Converter",
      .description =
          "Converts frames, object crops or audio into input tensors for the model downstream",
      .pads = {{"sink", GST_PAD_SINK,
                concat(kPixelCaps, "; ", kGlCaps, "; ", kSoundCaps, "; ", kBatchCaps)},
               {"src", GST_PAD_SRC,
                concat(kTensorCaps, "; ", kPixelCaps, "; ", kGlCaps, "; ", kBatchCaps)}},
      .create = create<Preprocess>,
  });
  return kType;
}

}  // namespace vidette

#include "core/objects.hpp"
#include "gst/base/convert_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/inference/model_properties.hpp"
#include "gst/inference/neighbours.hpp"
#include "gst/meta/text_results.hpp"
#include "gst/split/frame_decoder.hpp"
#include "gst/split/result_picture.hpp"
#include "gst/support/video_frame.hpp"
#include "model/executor.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

class Postprocess final : public ConvertElement {
 public:
  void declare(Properties& properties) override {
    declareDecoderProperties(properties, options_);
    properties.flag("bbox-stabilization",
                    "Reduce jitter by holding a bounding box in place while it barely moves",
                    stabilize_);
  }

  void start() override {
    decoder_ = std::make_unique<FrameDecoder>(FrameDecoder::Setup{
        options_, stabilize_,
        options_.module.empty() ? ProcessSignal::connectedTo(gst()) : std::nullopt, tensorsWanted(),
        [this](const std::string& text) { postWarning(gst(), text); }});
    output_.reset();
  }

  void stop() override {
    ConvertElement::stop();
    decoder_.reset();
    allowed_.reset();
  }

 protected:
  void flush() override {
    if (decoder_) decoder_->reset();
  }

  bool sinkQuery(GstQuery* query) override {
    if (kDecoderOptions.is(query)) return kDecoderOptions.answer(query, options_);
    return !kTaker.is(query) && ConvertElement::sinkQuery(query);
  }

  GstFlowReturn chain(BufferRef buffer) override {
    applyChanges([this](const auto& /*names*/) { decoder_->change(options_); });
    if (gst_pad_check_reconfigure(sourcePad()) || !allowed_)
      allowed_.reset(gst_pad_peer_query_caps(sourcePad(), nullptr));
    TensorBatch batch = readTensors(buffer.get(), stream().caps());
    for (TensorFrame& frame : batch.frames) {
      if (!frame.located) frame.record.scene = stream().identify(buffer.get(), {});
      SceneRecord record = decoder_->decode(frame, batch.model);
      if (!output_) output_ = chooseOutput(record.scene);
      if (output_ == Output::Picture && frame.stream)
        fail(
            "a batch of several streams cannot be drawn as one video. Output text instead, or "
            "split it first with vdtstreamdemux.");
      const GstFlowReturn flow = pushResult(std::move(record), frame, batch);
      if (flow != GST_FLOW_OK) return flow;
    }
    return GST_FLOW_OK;
  }

 private:
  enum class Output : std::uint8_t { Text, Picture, Tensors };

  /// For a decoder that fills tensors: those of the model that follows, or of the caps.
  std::vector<TensorInfo> tensorsWanted() {
    std::vector<TensorInfo> tensors =
        tensorsIn(CapsRef(gst_pad_peer_query_caps(sourcePad(), nullptr)).get());
    if (const auto taker = tensors.empty() ? kTaker.ask(sourcePad()).value_or(nullptr) : nullptr)
      tensors = taker->model().network->inputs;
    double bytes = 0;
    for (TensorInfo& tensor : tensors) {
      std::ranges::replace(tensor.shape, kDynamic, 1);
      if (tensor.quantization != Quantization{})
        tensor = {tensor.name, DataType::Float32, tensor.shape};
      double own = 1;
      for (const std::int64_t extent : tensor.shape) own *= static_cast<double>(extent);
      bytes += own * static_cast<double>(sizeOf(tensor.type));
    }
    constexpr double kMaxBytes = 1 << 30;
    if (bytes > kMaxBytes) fail("downstream asks for more than 1 GiB of tensors");
    return tensors;
  }

  /// What the results are made for if downstream allows it, else text, else what it does allow.
  Output chooseOutput(const Scene& scene) const {
    const auto allows = [&](const char* caps) {
      return gst_caps_can_intersect(allowed_.get(), parseCaps(caps).get());
    };
    if (!scene.tensors.empty() && allows(kTensorCaps)) return Output::Tensors;
    if (!scene.enlargement.tiles.empty() && allows(kResultPictureCaps)) return Output::Picture;
    if (allows(kTextCaps)) return Output::Text;
    if (allows(kResultPictureCaps)) return Output::Picture;
    if (!allows(kTensorCaps)) fail("downstream takes neither text, RGB video nor tensors");
    return Output::Tensors;
  }

  GstFlowReturn pushResult(SceneRecord record, const TensorFrame& frame, const TensorBatch& batch) {
    BufferRef out;
    CapsRef caps;
    if (output_ == Output::Text) {
      caps = share(textCaps_.get());
      out = makeTextResult(std::move(record));
    } else if (output_ == Output::Picture) {
      caps = ResultPicture::capsFor(record.scene, batch.rate, allowed_.get());
      out = picture_.draw(std::move(record), frame.picture.get(), caps.get());
    } else {
      out = makeTensorBuffer(
          {{withMadeTensors(frame, std::move(record.scene), caps)}, nullptr, batch.rate});
    }
    GST_BUFFER_PTS(out.get()) = frame.pts;
    GST_BUFFER_DURATION(out.get()) = frame.duration;
    return push(std::move(out), caps.get());
  }

  /// Each item gets what the decoder made of it, so that the next model's results find their place.
  TensorFrame withMadeTensors(TensorFrame frame, Scene scene, CapsRef& caps) const {
    std::vector<TensorInfo> infos;
    for (TensorItem& item : frame.items) {
      const Object* parent =
          item.share.objectId >= 0 ? findObject(scene, item.share.objectId) : nullptr;
      const std::vector<SharedTensor>& made = parent != nullptr ? parent->tensors : scene.tensors;
      if (made.empty())
        fail(
            "downstream takes only tensors, but the decoder gives none. Set the module to tensor "
            "or raw.");
      item.tensors.clear();
      infos.clear();
      for (const SharedTensor& tensor : made)
        infos.push_back(item.tensors.emplace_back(HeldTensor::of(tensor)).view.info);
    }
    if (infos.empty()) caps.reset(gst_pad_get_current_caps(sourcePad()));
    if (!caps) caps = infos.empty() ? parseCaps(kTensorCaps) : tensorCaps(infos);
    return frame;
  }

  ModelOptions options_;
  bool stabilize_ = false;

  std::unique_ptr<FrameDecoder> decoder_;
  CapsRef allowed_;
  CapsRef textCaps_ = parseCaps(kTextCaps);
  std::optional<Output> output_;
  ResultPicture picture_;
};

}  // namespace

GType postprocessType() {
  static const GType kType = registerType({
      .name = "vdtpostprocess",
      .typeName = "VdtPostprocess",
      .title = "Tensor decoder",
      .category = "Filter/Converter",
      .description = "Decodes a model's output tensors into JSON records, a transparent overlay, "
                     "video or tensors",
      .pads = {{"sink", GST_PAD_SINK, kTensorCaps},
               {"src", GST_PAD_SRC,
                concat(kTextCaps, "; ", kResultPictureCaps, "; ", kTensorCaps)}},
      .create = create<Postprocess>,
      .addSignals = ProcessSignal::addAll,
  });
  return kType;
}

}  // namespace vidette

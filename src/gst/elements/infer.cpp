#include <algorithm>
#include <utility>

#include "gst/elements/elements.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/inference/infer_caps.hpp"
#include "gst/inference/model_properties.hpp"
#include "gst/inference/neighbours.hpp"
#include "gst/inference/queued_element.hpp"
#include "gst/inference/result_signals.hpp"
#include "gst/meta/batch.hpp"
#include "gst/meta/tensor_memory.hpp"
#include "job/model_instances.hpp"
#include "model/decoding.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// Frames that are not inferred wait in line too, and each holds a decoded picture.
constexpr std::size_t kMaxHeldFrames = 48;
constexpr std::size_t kMaxHeldSounds = 8192;
/// A frame may have hundreds of objects.
constexpr std::size_t kMaxAwaited = 2048;

/// The three elements differ only in their defaults.
enum class Kind : std::uint8_t { Infer, Detect, Classify };

class Infer final : public QueuedElement {
 public:
  explicit Infer(Kind kind) : kind_(kind) { settings.chained = kind == Kind::Classify; }

  void declare(Properties& properties) override {
    settings.declare(properties);
    gpu().declare(properties);
    properties.counter(
        "skipped", "Number of frames that skipped inference because the model could not keep up",
        [this] { return skipped_.load(); });
  }

  void start() override {
    const CapsRef downstream(gst_pad_peer_query_caps(sourcePad(), nullptr));
    const bool tensorsIn = InferCaps::getsTensors(sinkPad(), downstream.get());
    const std::shared_ptr<Executor> executor =
        given ? given : load(tensorsIn, UpstreamTensors::areWanted(downstream.get()));
    const Model& model = executor->model();
    if (!tensorsIn && !model.info.unfeedable.empty())
      fail(model.file.string(), ": ", model.info.unfeedable);
    if (!tensorsIn && onObjects()) requireChainable(model.info);
    if (settings.tiles &&
        (tensorsIn || onObjects() || !model.family().findsObjects() || model.options.undecoded))
      fail<UsageError>("tiles are only for a model that finds objects in whole frames");
    if (settings.motion &&
        (tensorsIn || onObjects() || model.info.sound || model.options.undecoded ||
         model.info.preprocess.resize == Resize::Tiles))
      fail<UsageError>("motion is only for a model whose results are decoded from whole frames");
    if (!ClassLimits(settings).empty() && (tensorsIn || onObjects() || model.options.undecoded))
      fail<UsageError>("class-confidence and min-size are for objects found in whole frames");
    if (!model.info.inputs.states.empty() && settings.tiles && settings.motion)
      fail<UsageError>(model.stage(),
                       " keeps state between frames, so tiles and motion cannot be used together");
    if (settings.deviceTensors && model.network->memory.empty())
      gpu().allowOnCpu(concat("tensors cannot stay on ", model.network->device).c_str());
    concurrency_ = executor->concurrency();
    source_ = std::make_unique<Executor::Source>(executor);
    // Results are taken in order, so a worker that finishes early needs a further frame to start
    // on.
    const std::size_t busy = 2 * concurrency_;
    depth_ = std::max(busy, std::min(busy * std::max(settings.interval, settings.motion ? 3 : 1),
                                     kMaxHeldFrames));
    setDepth(depth_, std::max(depth_, kMaxHeldFrames));
    logFor(gst(), GST_LEVEL_INFO, "running ", model.stage(), " on ", model.backend, " (",
           model.network->device, "), with ", depth_, " frames in flight");
    skipped_ = 0;
    InferCaps caps(model, tensorsIn, downstream.get());
    const std::scoped_lock lock(mutex_);
    executor_ = executor;
    caps_ = std::move(caps);
  }

  void stop() override {
    source_.reset();
    decoding_.reset();
    QueuedElement::stop();
    const std::scoped_lock lock(mutex_);
    executor_.reset();
    caps_ = {};
  }

  InferSettings settings;
  std::shared_ptr<Executor> given;  ///< Used in place of the model's properties.

 protected:
  void hurry() override { source_->hurry(); }

  void cancel() override {
    if (source_) source_->cancel();
    feeder_.reset();
    held_.reset();
    live_.reset();
  }

  void finishRun() override {
    if (!held_) return;
    submit(*held_, feeder_->finish());
    queue().append(std::move(held_));
  }

  GstFlowReturn chain(BufferRef buffer) override {
    applyChanges([this](const auto& /*names*/) { changeDecoding(); });
    if (!feeder_) feeder_ = makeFeeder();
    const bool listens = executor_->model().info.sound.has_value();
    if (held_) queue().append(std::move(held_));
    const bool skips = skipsOnOverload();
    const std::size_t depth =
        listens ? kMaxHeldSounds : std::max(depth_, skips ? kMaxHeldFrames : readAhead());
    // The queue can fill before a batch does.
    const bool sparse =
        settings.interval > 1 || settings.motion || onObjects() || caps_.takesTensors();
    if (sparse && queue().size() >= depth && source_->unfinished() < executor_->model().batchSize)
      hurry();
    // Extra frames are held for a slow model. For a slow downstream they would only add delay.
    if (skips && !listens) queue().awaitDownstream(depth_);
    const GstFlowReturn flow =
        queue().awaitRoom(depth, listens && !skips ? 2 * concurrency_ : kMaxAwaited);
    if (!flows(flow)) return flow;

    auto item = std::make_shared<FrameQueue::Item>();
    item->buffer = std::move(buffer);
    Work work = feeder_->take(item->buffer.get(), stream(), skips && source_->isSaturated());
    if (gpu().forbidsCopies() && caps_.takesTensors()) refuseCopies(work);
    held_ = std::move(item);  // From here on, only cancel() may drop it.
    submit(*held_, std::move(work));
    // The last window of sound is known only at the end, and needs a buffer to go with.
    if (!stream().sound()) queue().append(std::move(held_));
    return flow;
  }

  void finishBuffer(BufferRef& buffer) override {
    const auto record = caps_.rawOutputs() != nullptr ? sceneRecordOf(buffer.get()) : nullptr;
    if (record) caps_.rawOutputs()->attach(buffer.get(), record->scene.tensors);
    executor_->model().tellDoubt(warner());
    emitResults(gst(), buffer.get());
  }

  bool sinkEvent(EventRef event) override {
    if (GstCaps* caps = capsIn(event.get()))
      event.reset(gst_event_new_caps(caps_.outputFor(caps).get()));
    return QueuedElement::sinkEvent(std::move(event));
  }

  bool sinkQuery(GstQuery* query) override {
    if (kTaker.is(query)) return kTaker.answer(query, loaded());
    if (const auto executor = loaded();
        executor && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && caps_.takesTensors()) {
      proposeTensorAllocator(query, [weak = std::weak_ptr(executor)](std::size_t bytes) {
        const auto held = weak.lock();
        return held ? held->model().network->allocatePinned(bytes) : nullptr;
      });
      return true;
    }
    if (kDecoderOptions.is(query)) return false;  // They would be for this model.
    return answerCapsFrom(sourcePad(), query) || QueuedElement::sinkQuery(query);
  }

  bool sourceQuery(GstQuery* query) override {
    if (kBusy.is(query) && queue().size() > 0) return kBusy.answer(query, true);
    if (const auto executor = kFinder.is(query) ? loaded() : nullptr) {
      const Model& model = executor->model();
      if (model.family().findsObjects() && !model.options.undecoded)
        return kFinder.answer(query, executor);
    }
    return (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && answerCapsFrom(sinkPad(), query)) ||
           QueuedElement::sourceQuery(query);
  }

 private:
  bool onObjects() const { return settings.chained; }

  std::shared_ptr<Executor> loaded() const {
    const std::scoped_lock lock(mutex_);
    return executor_;
  }

  bool answerCapsFrom(GstPad* other, GstQuery* query) const {
    if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS && GST_QUERY_TYPE(query) != GST_QUERY_ACCEPT_CAPS)
      return false;
    const CapsRef beyond(gst_pad_peer_query_caps(other, nullptr));
    const std::scoped_lock lock(mutex_);
    return answerCaps(query, caps_.across(beyond.get()).get());
  }

  std::shared_ptr<Executor> load(bool tensorsIn, bool tensorsOut) {
    ModelOptions options = static_cast<const ModelOptions&>(settings);
    if (options.model.empty() && kind_ != Kind::Detect)
      fail<UsageError>("no model is set. Set the property 'model' to a file or a catalog name.");
    options.undecoded = tensorsIn || tensorsOut;
    options.wholeTopK = kind_ == Kind::Classify;
    // In the split chain, what is said of the model at its end also decides its preprocessing.
    if (const auto decoder = tensorsIn ? kDecoderOptions.ask(sourcePad()) : std::nullopt) {
      for (const auto member : {&Stage::module, &Stage::modelInfo, &Stage::labels}) {
        if ((options.*member).empty()) options.*member = *decoder.*member;
      }
      if (options.prompts.empty()) options.prompts = decoder->prompts;
    }
    return acquireExecutor(settings.instanceId, options, warner());
  }

  std::unique_ptr<Feeder> makeFeeder() {
    const Model& model = executor_->model();
    if (caps_.takesTensors())
      return makeTensorFeeder(std::make_shared<const ModelInfo>(model.info));
    FeederOptions options{static_cast<unsigned>(settings.interval), settings.objectClasses,
                          static_cast<unsigned>(settings.refresh), nullptr, warner()};
    options.everyTurn = settings.everyTurn && model.family().findsObjects();
    options.motion = settings.motion && !options.everyTurn;
    options.limits = ClassLimits(settings);
    if (settings.tiles) options.tileSize = settings.tileSize;
    if (model.info.sound) return makeSoundFeeder(model.info, options);
    if (!model.options.gallery.empty()) {
      const auto finder = onObjects() ? kFinder.ask(sinkPad()) : std::nullopt;
      options.gallery =
          galleryOf(executor_, finder.value_or(nullptr), settings.objectClasses, warner());
    }
    const auto makeOne = [&model, options,
                          make = onObjects() ? makeObjectFeeder : makeFrameFeeder] {
      return make(model.info, options);
    };
    return isNamed(stream().caps(), kBatchMedia) ? makeBatchFeeder(makeOne) : makeOne();
  }

  /// Others who share the model are not affected.
  void changeDecoding() {
    const Model& model = executor_->model();
    if (model.options.undecoded)
      fail(
          "this element does not decode the model's outputs here. Set the property on "
          "vdtpostprocess.");
    if (!model.options.gallery.empty())
      fail("the threshold of a gallery is fixed when it is loaded");
    decoding_ = std::make_shared<const DecoderSpec>(
        withChoicesOf(settings, model.info.decoding, model.info.recognition));
  }

  Notify warner() {
    return [this](const std::string& text) { postWarning(gst(), text); };
  }

  bool isLive() {
    if (!live_) {
      live_ = isUpstreamLive(sinkPad());
      logFor(gst(), GST_LEVEL_INFO, "its frames are ", *live_ ? "live" : "not live");
    }
    return *live_;
  }

  bool skipsOnOverload() {
    return settings.overload == "auto" ? isLive() : settings.overload == "skip";
  }

  /// A file's decoder may run this many frames ahead, so that a slow frame idles no worker.
  std::size_t readAhead() {
    constexpr std::size_t kMostFrames = 10;
    constexpr std::size_t kMostBytes = 32 << 20;
    const std::size_t bytes = stream().info().size;
    return bytes == 0 || onObjects() || isLive() ? 0 : std::min(kMostFrames, kMostBytes / bytes);
  }

  void refuseCopies(const Work& work) {
    const Model& model = executor_->model();
    for (const Executor::Task& task : work.tasks) {
      const std::string reason =
          TensorInputs(*model.network).reasonToRead(task.sample.tensors, model.batchSize);
      if (!reason.empty()) gpu().allowOnCpu(reason.c_str());
    }
  }

  void submit(FrameQueue::Item& item, Work work) {
    skipped_ += work.skipped;
    if (work.skipped > 0) {
      logFor(gst(), GST_LEVEL_DEBUG, "the model is busy, so a frame is not inferred");
      traceOf(item.buffer.get()).count(StreamTelemetry::Counter::InferenceSkipped);
    }
    if (!work.attach) return;
    FrameQueue::Part& part =
        item.parts.emplace_back(std::move(work.attach), std::vector<Scene>(work.tasks.size()));
    queue().expect(item, work.tasks.size());
    for (std::size_t i = 0; i < work.tasks.size(); ++i) {
      // The item outlives the call: it leaves the queue only with its results or after cancel().
      work.tasks[i].done = [this, &item, &slot = part.results[i]](Executor::Result result) {
        queue().complete(item, slot, std::move(result));
      };
      work.tasks[i].sample.decoding = decoding_;
      work.tasks[i].sample.bytesMoved = gpu().counter();
      source_->submit(std::move(work.tasks[i]));
    }
  }

  Kind kind_;
  mutable std::mutex mutex_;  ///< Guards the next two against queries while it starts or stops.
  std::shared_ptr<Executor> executor_;
  InferCaps caps_;
  std::unique_ptr<Executor::Source> source_;
  std::shared_ptr<const DecoderSpec> decoding_;  ///< Set once a property has changed.
  std::unique_ptr<Feeder> feeder_;
  std::shared_ptr<FrameQueue::Item> held_;
  std::size_t concurrency_ = 1;
  std::size_t depth_ = 1;
  std::optional<bool> live_;
  std::atomic<std::uint64_t> skipped_ = 0;
};

template <Kind Default>
GType registerInfer(const char* name, const char* typeName, const char* title,
                    const char* description) {
  return registerType({.name = name,
                       .typeName = typeName,
                       .title = title,
                       .category = "Filter/Analyzer/Video",
                       .description = description,
                       .pads = FilterElement::pads(InferCaps::anything().c_str()),
                       .create = create<Infer, Default>,
                       .addSignals = addResultSignals});
}

}  // namespace

GType inferType() {
  static const GType kType = registerInfer<Kind::Infer>(
      "vdtinfer", "VdtInfer", "Inference", "Runs inference on video, audio or tensors");
  return kType;
}

GType detectType() {
  static const GType kType = registerInfer<Kind::Detect>(
      "vdtdetect", "VdtDetect", "Object detector",
      "Detects objects in video, with the default detector unless a model is set");
  return kType;
}

GType classifyType() {
  static const GType kType = registerInfer<Kind::Classify>(
      "vdtclassify", "VdtClassify", "Object classifier",
      "Runs a model on a crop of each detected object, and attaches the result to that object");
  return kType;
}

void useExecutor(GstElement* infer, std::shared_ptr<Executor> executor) {
  dynamic_cast<Infer&>(*Element::of(infer)).given = std::move(executor);
}

void useSettings(GstElement* infer, const InferSettings& settings) {
  dynamic_cast<Infer&>(*Element::of(infer)).settings = settings;
}

}  // namespace vidette

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "gst/elements/elements.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/inference/model_properties.hpp"
#include "gst/inference/queued_element.hpp"
#include "gst/support/video_frame.hpp"
#include "model/instances.hpp"

namespace vidette {
namespace {

/// Frames that are not inferred wait in line too, and each holds a decoded picture.
constexpr std::size_t kMaxHeldFrames = 48;

constexpr std::size_t kMaxHeldSounds = 8192;
/// A frame may have hundreds of objects.
constexpr std::size_t kMaxAwaited = 2048;
constexpr const char* kFinderQuery = "vidette-finder";

/// The three elements differ only in their defaults.
enum class Kind : std::uint8_t { Infer, Detect, Classify };

class Infer final : public QueuedElement {
 public:
  explicit Infer(Kind kind)
      : kind_(kind), region_(kind == Kind::Classify ? Region::Objects : Region::Frame) {}

  void declare(Properties& properties) override {
    declareModelProperties(properties, options_);
    properties.text("model-instance-id", "Elements with one id share one loaded model",
                    instanceId_);
    properties.number("inference-interval", "Infer on every Nth frame", interval_, 1, 100000);
    properties.choice("overload", "What to do with frames that come too fast", overload_,
                      "VdtOverload",
                      {{"auto", "Skip for a live source, else wait"},
                       {"wait", "Hold upstream back"},
                       {"skip", "Pass frames on without inference"}});
    properties.choice("inference-region", "What the model is shown", region_, "VdtInferenceRegion",
                      {{"full-frame", "The whole frame"}, {"roi-list", "Each object"}});
    properties.list(
        "object-class",
        "For roi-list: the labels of the objects, with commas (unset: those of the latest stage)",
        objectClasses_);
    properties.number("reclassify-interval",
                      "For roi-list: keep a track's result for this many frames (0: for good)",
                      refresh_, 0, 100000);
    properties.counter("skipped", "Frames not inferred because of overload",
                       [this] { return skipped_.load(); });
  }

  void use(std::shared_ptr<Executor> executor) { given_ = std::move(executor); }

  void start() override {
    const std::shared_ptr<Executor> executor = given_ ? given_ : load();
    const Model& model = executor->model();
    if (region_ == Region::Objects) requireChainable(model);
    concurrency_ = executor->concurrency();
    source_ = std::make_unique<Executor::Source>(executor);
    // Results are taken in order, so a worker that finishes early needs a further frame to start
    // on.
    const std::size_t busy = 2 * concurrency_;
    depth_ = std::max(busy, std::min(busy * interval_, kMaxHeldFrames));
    setDepth(depth_, std::max(depth_, kMaxHeldFrames));
    skipped_ = 0;
    const std::scoped_lock lock(mutex_);
    executor_ = executor;
  }

  void stop() override {
    source_.reset();
    QueuedElement::stop();
    const std::scoped_lock lock(mutex_);
    executor_.reset();
  }

 protected:
  void hurry() override { source_->hurry(); }

  void cancel() override {
    if (source_) source_->cancel();
    feeder_.reset();
    held_.reset();
    skips_.reset();
  }

  void finishRun() override {
    if (!held_) return;
    submit(*held_, feeder_->finish());
    queue().append(std::move(held_));
  }

  GstFlowReturn chain(BufferRef buffer) override {
    if (!feeder_) feeder_ = makeFeeder();
    const bool listens = executor_->model().info.sound.has_value();
    if (held_) queue().append(std::move(held_));
    const bool skips = skipsOnOverload();
    const std::size_t depth =
        listens ? kMaxHeldSounds : std::max(depth_, skips ? kMaxHeldFrames : 0);
    // The queue can fill before a batch does.
    if ((interval_ > 1 || region_ == Region::Objects) && queue().size() >= depth) hurry();
    const GstFlowReturn flow =
        queue().awaitRoom(depth, listens && !skips ? 2 * concurrency_ : kMaxAwaited);
    if (!flows(flow)) return flow;

    auto item = std::make_shared<FrameQueue::Item>();
    item->buffer = std::move(buffer);
    Work work =
        feeder_->take(item->buffer.get(), stream(), skips && source_->unfinished() >= concurrency_);
    held_ = std::move(item);  // From here on, only cancel() may drop it.
    submit(*held_, std::move(work));
    // The last window of sound is known only at the end, and needs a buffer to go with.
    if (!listens) queue().append(std::move(held_));
    return flow;
  }

  bool sinkQuery(GstQuery* query) override {
    return QueuedElement::sinkQuery(query) && narrowCaps(query);
  }

  bool sourceQuery(GstQuery* query) override {
    const GstStructure* asked =
        GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM ? gst_query_get_structure(query) : nullptr;
    if (asked != nullptr && gst_structure_has_name(asked, kFinderQuery)) {
      if (const auto executor = loaded(); executor && executor->model().family().findsObjects()) {
        *static_cast<std::shared_ptr<Executor>*>(
            g_value_get_pointer(gst_structure_get_value(asked, "finder"))) = executor;
        return true;
      }
    }
    return QueuedElement::sourceQuery(query) && narrowCaps(query);
  }

 private:
  enum class Overload : std::uint8_t { Auto, Wait, Skip };
  enum class Region : std::uint8_t { Frame, Objects };

  std::shared_ptr<Executor> loaded() const {
    const std::scoped_lock lock(mutex_);
    return executor_;
  }

  /// Once the model is known, so is whether the stream must be video or sound.
  bool narrowCaps(GstQuery* query) const {
    const auto executor = GST_QUERY_TYPE(query) == GST_QUERY_CAPS ? loaded() : nullptr;
    if (!executor) return true;
    GstCaps* caps = nullptr;
    gst_query_parse_caps_result(query, &caps);
    const CapsRef own(gst_caps_from_string(executor->model().info.sound ? kSoundCaps : kPixelCaps));
    gst_query_set_caps_result(
        query, CapsRef(gst_caps_intersect_full(caps, own.get(), GST_CAPS_INTERSECT_FIRST)).get());
    return true;
  }

  /// The nearest model upstream that finds objects.
  std::shared_ptr<Executor> upstreamFinder() {
    std::shared_ptr<Executor> finder;
    const QueryRef query(gst_query_new_custom(
        GST_QUERY_CUSTOM,
        gst_structure_new(kFinderQuery, "finder", G_TYPE_POINTER, &finder, nullptr)));
    gst_pad_peer_query(sinkPad(), query.get());
    return finder;
  }

  std::unique_ptr<Feeder> makeFeeder() {
    const Model& model = executor_->model();
    FeederOptions options{interval_, objectClasses_, refresh_, nullptr, warner()};
    if (model.info.sound) return makeSoundFeeder(model, options);
    if (stream().sound()) fail("the stream is sound, but ", model.stage(), " takes pictures");
    const bool onObjects = region_ == Region::Objects;
    if (!model.options.gallery.empty())
      options.gallery =
          galleryOf(executor_, onObjects ? upstreamFinder() : nullptr, objectClasses_, warner());
    return onObjects ? makeObjectFeeder(model, options) : makeFrameFeeder(model, options);
  }

  Notify warner() {
    return [this](const std::string& text) { postWarning(gst(), text); };
  }

  std::shared_ptr<Executor> load() {
    if (options_.model.empty() && kind_ != Kind::Detect) {
      fail<UsageError>("no model is set. Set the property 'model' to a file or a catalog name.");
    }
    return acquireExecutor(instanceId_, options_, warner());
  }

  bool skipsOnOverload() {
    if (overload_ != Overload::Auto) return overload_ == Overload::Skip;
    if (!skips_) {
      const QueryRef query(gst_query_new_latency());
      gboolean live = FALSE;
      if (gst_pad_peer_query(sinkPad(), query.get())) {
        gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
      }
      skips_ = live != FALSE;
    }
    return *skips_;
  }

  void submit(FrameQueue::Item& item, Work work) {
    skipped_ += work.skipped;
    if (!work.attach) return;
    FrameQueue::Part& part =
        item.parts.emplace_back(std::move(work.attach), std::vector<Scene>(work.tasks.size()));
    queue().expect(item, work.tasks.size());
    for (std::size_t i = 0; i < work.tasks.size(); ++i) {
      // The item outlives the call: it leaves the queue only with its results or after cancel().
      work.tasks[i].done = [this, &item, &slot = part.results[i]](Executor::Result result) {
        queue().complete(item, slot, std::move(result));
      };
      source_->submit(std::move(work.tasks[i]));
    }
  }

  Kind kind_;
  ModelOptions options_;
  std::string instanceId_;
  unsigned interval_ = 1;
  Overload overload_ = Overload::Auto;
  Region region_;
  std::vector<std::string> objectClasses_;
  unsigned refresh_ = 1;

  std::shared_ptr<Executor> given_;
  mutable std::mutex mutex_;  ///< Guards `executor_` against queries while it starts or stops.
  std::shared_ptr<Executor> executor_;
  std::unique_ptr<Executor::Source> source_;
  std::unique_ptr<Feeder> feeder_;
  std::shared_ptr<FrameQueue::Item> held_;
  std::size_t concurrency_ = 1;
  std::size_t depth_ = 1;
  std::optional<bool> skips_;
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
                       .pads = FilterElement::pads(concat(kPixelCaps, "; ", kSoundCaps).c_str()),
                       .create = create<Infer, Default>});
}

}  // namespace

GType inferType() {
  static const GType kType =
      registerInfer<Kind::Infer>("vdtinfer", "VdtInfer", "Inference",
                                 "Runs a model on video or sound, and attaches its results");
  return kType;
}

GType detectType() {
  static const GType kType = registerInfer<Kind::Detect>(
      "vdtdetect", "VdtDetect", "Object detector",
      "Finds objects in video, with the default detector unless a model is set");
  return kType;
}

GType classifyType() {
  static const GType kType =
      registerInfer<Kind::Classify>("vdtclassify", "VdtClassify", "Object classifier",
                                    "Runs a model on each object, and hangs the result under it");
  return kType;
}

void useExecutor(GstElement* infer, std::shared_ptr<Executor> executor) {
  dynamic_cast<Infer&>(*Element::of(infer)).use(std::move(executor));
}

}  // namespace vidette

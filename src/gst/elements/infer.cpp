#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "gst/elements/elements.hpp"
#include "gst/elements/queued_element.hpp"
#include "gst/support/video_frame.hpp"
#include "model/instances.hpp"

namespace vidette {
namespace {

/// Frames that are not inferred wait in line too, and each holds a decoded picture.
constexpr std::size_t kMaxHeldFrames = 48;

enum class WithoutModel : std::uint8_t { Refuse, UseDefaultDetector };

class Infer final : public QueuedElement {
 public:
  explicit Infer(WithoutModel withoutModel) : withoutModel_(withoutModel) {}

  void declare(Properties& properties) override {
    ModelOptions& model = options_;
    properties.text("model", "A model file, or a name in the catalog", model.model);
    properties.text("model-info", "A file that describes the model", model.modelInfo);
    properties.text("model-instance-id", "Elements with one id share one loaded model",
                    instanceId_);
    properties.text("labels", "A file of class names", model.labels);
    properties.list("classes", "The names or ids of the classes to keep, with commas",
                    model.classes);
    properties.fraction("confidence-threshold", "The least score of a result", model.confidence);
    properties.fraction("nms-threshold", "The overlap at which the weaker box goes",
                        model.nmsThreshold);
    properties.number("results", "The most results for a frame (0: all)", model.results, 0, 1000);
    properties.text("backend", "The inference runtime, or auto", model.backend);
    properties.text("device", "auto, cpu, gpu:0, a provider's name or a GPU's index", model.device);
    properties.list("backend-options", "KEY=VALUE settings of the runtime, with commas",
                    model.backendOptions);
    properties.number("batch-size", "Frames in one run of the model", model.batchSize, 1, 256);
    properties.number("batch-timeout", "Milliseconds to wait for a full batch",
                      model.batchTimeoutMs, 0, 10000);
    properties.number("workers", "Runs of the model at one time (0: by the cores)", model.workers,
                      0, 256);
    properties.number("threads", "Threads for each run (0: by the cores)", model.threads, 0, 256);
    properties.number("inference-interval", "Infer on every Nth frame", interval_, 1, 100000);
    properties.choice("overload", "What to do with frames that come too fast", overload_,
                      "VdtOverload",
                      {{"auto", "Skip for a live source, else wait"},
                       {"wait", "Hold upstream back"},
                       {"skip", "Pass frames on without inference"}});
    properties.counter("skipped", "Frames not inferred because of overload",
                       [this] { return skipped_.load(); });
  }

  void use(std::shared_ptr<Executor> executor) { given_ = std::move(executor); }

  void start() override {
    const std::shared_ptr<Executor> executor = given_ ? given_ : load();
    concurrency_ = executor->concurrency();
    source_ = std::make_unique<Executor::Source>(executor);
    // Results are taken in order, so a worker that finishes early needs a further frame to start
    // on.
    const std::size_t busy = 2 * concurrency_;
    depth_ = std::max(busy, std::min(busy * interval_, kMaxHeldFrames));
    setDepth(depth_, std::max(depth_, kMaxHeldFrames));
    skipped_ = 0;
  }

  void stop() override {
    source_.reset();
    VideoElement::stop();
  }

 protected:
  void hurry() override { source_->hurry(); }

  void cancel() override {
    if (source_) source_->cancel();
    untilInference_ = 0;
    skips_.reset();
  }

  GstFlowReturn chain(BufferRef buffer) override {
    const auto item = std::make_shared<FrameQueue::Item>();
    const Scene& scene = item->annotations.emplace(read(buffer.get())).scene();
    const bool skips = skipsOnOverload();
    const std::size_t depth = skips ? std::max(depth_, kMaxHeldFrames) : depth_;
    // With an interval, the queue can fill before a batch does.
    if (interval_ > 1 && queue().size() >= depth) hurry();
    const GstFlowReturn flow = queue().awaitRoom(depth);
    if (!flows(flow)) return flow;

    if (untilInference_ > 0) {
      --untilInference_;
    } else if (skips && source_->unfinished() >= concurrency_) {
      ++skipped_;
    } else {
      untilInference_ = interval_ - 1;
      item->awaited = true;
    }
    item->buffer = std::move(buffer);
    if (item->awaited) submit(item, scene);
    queue().append(item);
    return flow;
  }

  void attachResult(FrameQueue::Item& item) override {
    if (!item.annotations) return;
    SceneRecord& record = item.annotations->record();
    Scene& scene = record.scene;
    if (!std::exchange(record.offeredToModel, true)) scene.inferred = item.awaited;
    if (item.result) {
      if (item.result->error) std::rethrow_exception(item.result->error);
      Scene& found = item.result->scene;
      std::ranges::move(found.objects, std::back_inserter(scene.objects));
      std::ranges::move(found.candidates, std::back_inserter(scene.candidates));
      std::ranges::move(found.classifications, std::back_inserter(scene.classifications));
    }
    std::move(*item.annotations).write(item.buffer);
  }

 private:
  enum class Overload : std::uint8_t { Auto, Wait, Skip };

  std::shared_ptr<Executor> load() {
    if (options_.model.empty() && withoutModel_ == WithoutModel::Refuse) {
      fail<UsageError>("no model is set. Set the property 'model' to a file or a catalog name.");
    }
    return acquireExecutor(instanceId_, options_,
                           [this](const std::string& text) { postWarning(gst(), text); });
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

  void submit(const std::shared_ptr<FrameQueue::Item>& item, const Scene& scene) {
    auto frame = std::make_shared<VideoFrame>(item->buffer.get(), stream().info(),
                                              scene.orientation, GST_MAP_READ);
    const ImageView image = frame->view();
    // The item outlives the call: it leaves the queue only with its result or after cancel().
    source_->submit({image, Rect::of(image.size), std::move(frame),
                     [this, waiting = item.get()](Executor::Result result) {
                       queue().complete(*waiting, std::move(result));
                     }});
  }

  WithoutModel withoutModel_;
  ModelOptions options_;
  std::string instanceId_;
  unsigned interval_ = 1;
  Overload overload_ = Overload::Auto;

  std::shared_ptr<Executor> given_;
  std::unique_ptr<Executor::Source> source_;
  std::size_t concurrency_ = 1;
  std::size_t depth_ = 1;
  unsigned untilInference_ = 0;
  std::optional<bool> skips_;
  std::atomic<std::uint64_t> skipped_ = 0;
};

template <WithoutModel Default>
GType registerInfer(const char* name, const char* typeName, const char* title,
                    const char* description) {
  return registerType({.name = name,
                       .typeName = typeName,
                       .title = title,
                       .category = "Filter/Analyzer/Video",
                       .description = description,
                       .pads = VideoElement::pads(kPixelCaps),
                       .create = create<Infer, Default>});
}

}  // namespace

GType inferType() {
  static const GType kType = registerInfer<WithoutModel::Refuse>(
      "vdtinfer", "VdtInfer", "Inference", "Runs a model on video, and attaches its results");
  return kType;
}

GType detectType() {
  static const GType kType = registerInfer<WithoutModel::UseDefaultDetector>(
      "vdtdetect", "VdtDetect", "Object detector",
      "Finds objects in video, with the default detector unless a model is set");
  return kType;
}

void useExecutor(GstElement* infer, std::shared_ptr<Executor> executor) {
  dynamic_cast<Infer&>(*Element::of(infer)).use(std::move(executor));
}

}  // namespace vidette

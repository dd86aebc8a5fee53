#include <condition_variable>
#include <map>
#include <mutex>

#include "gst/elements/elements.hpp"
#include "gst/inference/neighbours.hpp"
#include "gst/muxing/branch.hpp"
#include "gst/support/element.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// Holds each frame until every branch has passed its time. A task pushes them.
class MetaMux final : public Element {
 public:
  void declare(Properties& properties) override {
    properties.number("max-frames", "Maximum number of frames queued while waiting for results",
                      maxFrames_, 1, 1024);
    properties.number(
        "latency",
        "Maximum time that a frame from a live source waits for results, in milliseconds",
        latencyMs_, 0, 60000);
  }

  void construct() override {
    sink_ =
        addPad("sink", {.chain = [this](BufferRef buffer) { return takeFrame(std::move(buffer)); },
                        .event = [this](EventRef event) { return takeEvent(std::move(event)); },
                        .query = [this](GstQuery* query) { return sinkQuery(query); }});
    source_ = addPad(
        "src",
        {.event = [this](EventRef event) { return gst_pad_push_event(sink_, event.release()); },
         .query = [this](GstQuery* query) { return sourceQuery(query); },
         .activate = [this](bool active) { active ? resume() : halt(); }});
  }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    frames_.clear();
    state_ = {};
    live_.reset();
    for (auto& [pad, branch] : branches_) *branch = {};
  }

  GstPad* requestPad(GstPadTemplate* /*kind*/, const char* name) override {
    constexpr unsigned kMaxBranches = 64;
    const std::optional<unsigned> index = padIndex(gst(), "data_", name, kMaxBranches);
    if (!index) return nullptr;
    const auto branch = std::make_shared<Branch>();
    const auto caps =
        std::shared_ptr<GstCaps>(gst_pad_template_get_caps(padTemplate("data_%u")), gst_caps_unref);
    GstPad* pad = addPad(
        "data_%u",
        {.chain = [this, branch](BufferRef buffer) { return takeResults(*branch, buffer.get()); },
         .event = [this, branch](EventRef event) { return observe(*branch, event.get()); },
         .query = [caps](GstQuery* query) { return answerCaps(query, caps.get()); }},
        concat("data_", *index));
    const std::scoped_lock lock(mutex_);
    if (pad != nullptr) branches_[pad] = branch;
    return pad;
  }

  void releasePad(GstPad* pad) override {
    const std::scoped_lock lock(mutex_);
    branches_.at(pad)->flushing = true;
    branches_.erase(pad);
    changed_.notify_all();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  struct Waiting {
    EventRef event{};
    BufferRef buffer{};
    std::optional<Annotations> annotations{};
    std::int64_t slack = 0;
    Clock::time_point since = Clock::now();
  };

  GstFlowReturn takeResults(Branch& branch, GstBuffer* buffer) {
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return halted_ || branch.flushing || ended_ || !branch.isFull(); });
    if (halted_ || branch.flushing) return GST_FLOW_FLUSHING;
    if (ended_) return GST_FLOW_EOS;
    branch.take(buffer);
    changed_.notify_all();
    return GST_FLOW_OK;
  }

  bool observe(Branch& branch, GstEvent* event) {
    const std::scoped_lock lock(mutex_);
    const GstEventType type = GST_EVENT_TYPE(event);
    if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
      branch.flushing = type == GST_EVENT_FLUSH_START;
    branch.observe(event);
    changed_.notify_all();
    return true;
  }

  GstFlowReturn takeFrame(BufferRef buffer) {
    if (!live_) live_ = isUpstreamLive(sink_);
    const GstVideoInfo& info = state_.info();
    constexpr std::int64_t kUsualSlack = 5 * GST_MSECOND;
    Waiting frame{.annotations = state_.read(buffer.get()),
                  .slack = info.fps_n > 0
                               ? GST_SECOND * std::int64_t{info.fps_d} / info.fps_n * 2 / 5
                               : kUsualSlack};
    frame.buffer = std::move(buffer);
    return append(std::move(frame));
  }

  GstFlowReturn append(Waiting waiting) {
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return flushing_ || frames_.size() < maxFrames_; });
    if (flushing_) return GST_FLOW_FLUSHING;
    waitsBriefly_ = live_.value_or(false);
    frames_.push_back(std::move(waiting));
    changed_.notify_all();
    return flow_;
  }

  bool takeEvent(EventRef event) {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (GST_EVENT_IS_SERIALIZED(event.get())) state_.observe(event.get());
    if (type != GST_EVENT_FLUSH_START && type != GST_EVENT_FLUSH_STOP &&
        GST_EVENT_IS_SERIALIZED(event.get()))
      return append({std::move(event)}) != GST_FLOW_FLUSHING;
    const bool forwarded = gst_pad_push_event(source_, event.release());
    if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP) pause();
    if (type == GST_EVENT_FLUSH_STOP && gst_pad_is_active(source_)) resume();
    return forwarded;
  }

  bool sinkQuery(GstQuery* query) {
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS || GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
      const CapsRef own = parseCaps(kAnyVideoCaps);
      return answerCaps(query, CapsRef(gst_pad_peer_query_caps(source_, own.get())).get());
    }
    // Waiting frames would drain a pool of downstream's, and waiting for them could take for ever.
    return !GST_QUERY_IS_SERIALIZED(query) && gst_pad_peer_query(source_, query);
  }

  bool sourceQuery(GstQuery* query) {
    if (!gst_pad_peer_query(sink_, query)) return answerCaps(query, parseCaps(kAnyVideoCaps).get());
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
      gboolean live = FALSE;
      GstClockTime least = 0;
      GstClockTime most = 0;
      gst_query_parse_latency(query, &live, &least, &most);
      const GstClockTime own = latencyMs_ * GST_MSECOND;
      gst_query_set_latency(query, live, least + own,
                            GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
    }
    return true;
  }

  void pause() {
    {
      const std::scoped_lock lock(mutex_);
      flushing_ = true;
      changed_.notify_all();
    }
    gst_pad_pause_task(source_);
  }

  void halt() {
    {
      const std::scoped_lock lock(mutex_);
      halted_ = flushing_ = true;
      changed_.notify_all();
    }
    gst_pad_stop_task(source_);
  }

  void resume() {
    const std::scoped_lock lock(mutex_);
    for (const Waiting& dropped : frames_) {
      GstEvent* event = dropped.event.get();
      if (event != nullptr && GST_EVENT_IS_STICKY(event) &&
          GST_EVENT_TYPE(event) != GST_EVENT_EOS && GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT)
        gst_pad_store_sticky_event(source_, event);
    }
    frames_.clear();
    halted_ = flushing_ = ended_ = false;
    flow_ = GST_FLOW_OK;
    gst_pad_start_task(
        source_, [](void* self) { static_cast<MetaMux*>(self)->pushNext(); }, this, nullptr);
  }

  /// The pad of a branch that the first frame still waits for, or null.
  GstPad* awaited() {
    Waiting& first = frames_.front();
    if (!first.annotations) return nullptr;
    for (const auto& [pad, branch] : branches_) {
      if (!branch->hasPassed(first.annotations->scene().ptsNs.value_or(0), first.slack) &&
          !branch->isFull())
        return pad;
    }
    return nullptr;
  }

  // A branch that skips frames says nothing until it gets another, and it gets none while this
  // element holds up the tee that feeds both. So when no more frames fit, and no model on that
  // branch is at work, the oldest goes without it.
  bool isInVain(Lock& lock, GstPad* pad, Clock::time_point idleSince) {
    constexpr std::chrono::milliseconds kPatience{500};
    if (waitsBriefly_)
      return frames_.size() >= maxFrames_ ||
             Clock::now() - frames_.front().since >= std::chrono::milliseconds(latencyMs_);
    const std::shared_ptr<Branch> branch = branches_.at(pad);
    if (frames_.size() < maxFrames_ || (!branch->silent && Clock::now() - idleSince < kPatience))
      return false;
    const PadRef held = hold(pad);
    lock.unlock();
    const bool busy = kBusy.ask(pad).value_or(false);
    lock.lock();
    branch->silent = !busy && awaited() == pad;
    return branch->silent;
  }

  std::optional<Waiting> awaitNext() {
    constexpr std::chrono::milliseconds kPoll{10};
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return flushing_ || !frames_.empty(); });
    const Clock::time_point start = Clock::now();
    while (!flushing_ && awaited() != nullptr && !isInVain(lock, awaited(), start))
      changed_.wait_for(lock, kPoll);
    if (flushing_) return std::nullopt;
    Waiting next = std::move(frames_.front());
    frames_.pop_front();
    for (auto& [pad, branch] : branches_) {
      if (next.annotations) branch->mergeInto(next.annotations->record(), next.slack);
    }
    ended_ = next.event && GST_EVENT_TYPE(next.event.get()) == GST_EVENT_EOS;
    changed_.notify_all();
    return next;
  }

  void pushNext() {
    const GstFlowReturn flow = guarded(gst(), GST_FLOW_ERROR, [&] {
      std::optional<Waiting> next = awaitNext();
      if (!next) gst_pad_pause_task(source_);
      if (next && next->event) gst_pad_push_event(source_, next->event.release());
      if (!next || !next->annotations) return GST_FLOW_CUSTOM_SUCCESS;
      std::move(*next->annotations).write(next->buffer);
      return gst_pad_push(source_, next->buffer.release());
    });
    const std::scoped_lock lock(mutex_);
    if (flow != GST_FLOW_CUSTOM_SUCCESS) flow_ = flow;
  }

  unsigned maxFrames_ = 64;
  unsigned latencyMs_ = 500;

  GstPad* sink_ = nullptr;
  GstPad* source_ = nullptr;
  StreamState state_;  ///< The sink thread's, as is the next.
  std::optional<bool> live_;

  std::mutex mutex_;  ///< Guards what follows. Never held while pushing or asking a peer.
  std::condition_variable changed_;
  std::map<GstPad*, std::shared_ptr<Branch>> branches_;
  std::deque<Waiting> frames_;
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool waitsBriefly_ = false;
  bool flushing_ = true;
  bool halted_ = true;
  bool ended_ = false;
};

}  // namespace

GType metaMuxType() {
  static const GType kType = registerType({
      .name = "vdtmetamux",
      .typeName = "VdtMetaMux",
      .title = "Result muxer",
      .category = "Muxer/Analyzer/Video",
      .description =
          "Attaches the results of other branches to a video, matched by timestamp and rescaled",
      .pads = {{"sink", GST_PAD_SINK, kAnyVideoCaps},
               {"data_%u", GST_PAD_SINK, concat(kTextCaps, "; ", kAnyRawCaps), GST_PAD_REQUEST},
               {"src", GST_PAD_SRC, kAnyVideoCaps}},
      .create = create<MetaMux>,
  });
  return kType;
}

}  // namespace vidette

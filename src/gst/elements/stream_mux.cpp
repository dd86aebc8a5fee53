#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "gst/elements/elements.hpp"
#include "gst/meta/batch.hpp"
#include "gst/support/element.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// Packs whatever its streams have ready into a container. It waits for none of them: a model
/// makes its own batches across containers.
class StreamMux final : public Element {
 public:
  void declare(Properties& properties) override {
    properties.choice("output-mode",
                      "How streams are combined. Only 'container' is supported; the property "
                      "exists for compatibility with ported pipelines",
                      mode_, "VdtOutputMode",
                      {{"container", "Each stream keeps its own caps and memory"}});
  }

  void construct() override {
    source_ =
        addPad("src", {.event = [this](EventRef event) { return sendUpstream(std::move(event)); },
                       .query = [this](GstQuery* query) { return sourceQuery(query); },
                       .activate = [this](bool active) { activate(active); }});
  }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    std::erase_if(streams_, [](const auto& entry) { return entry.second->pad == nullptr; });
    for (auto& [index, stream] : streams_) *stream = {.pad = stream->pad};
    streamCaps_.clear();
    caps_.reset();
  }

  GstPad* requestPad(GstPadTemplate* /*kind*/, const char* name) override {
    const std::optional<unsigned> index = padIndex(gst(), "sink_", name, kMaxStreams);
    if (!index) return nullptr;
    Lock lock(mutex_);
    // What its last owner left, its EOS above all, still goes out first.
    std::shared_ptr<Stream>& slot = streams_[*index];
    const auto stream = slot = slot ? slot : std::make_shared<Stream>();
    stream->ended = stream->flushing = false;
    lock.unlock();
    const auto caps = std::shared_ptr<GstCaps>(parseCaps(kPixelCaps).release(), gst_caps_unref);
    GstPad* pad = addPad(
        "sink_%u",
        {.chain =
             [this, stream](BufferRef buffer) {
               return append(*stream, GST_MINI_OBJECT_CAST(buffer.release()));
             },
         .event = [this, stream,
                   index](EventRef event) { return takeEvent(*index, *stream, std::move(event)); },
         .query = [caps](GstQuery* query) { return answerCaps(query, caps.get()); }},
        concat("sink_", *index));
    lock.lock();
    return stream->pad = pad;
  }

  void releasePad(GstPad* pad) override {
    const std::scoped_lock lock(mutex_);
    for (auto& [index, stream] : streams_) {
      if (stream->pad != pad) continue;
      if (!stream->ended) stream->ready.emplace_back(GST_MINI_OBJECT_CAST(gst_event_new_eos()));
      stream->pad = nullptr;
      stream->flushing = true;
    }
    changed_.notify_all();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Stream {
    GstPad* pad = nullptr;  ///< Null once it is released.
    std::vector<MiniObjectRef<GstMiniObject>> ready{};
    bool hasFrame = false;  ///< In `ready`.
    bool flushing = false;
    bool ended = false;
    StickyEvents sticky{};  ///< Of what has gone out.
  };

  GstFlowReturn append(Stream& stream, GstMiniObject* given) {
    constexpr std::size_t kMaxEvents = 64;
    MiniObjectRef<GstMiniObject> object(given);
    Lock lock(mutex_);
    changed_.wait(lock, [&] {
      return halted_ || stream.flushing || (!stream.hasFrame && stream.ready.size() < kMaxEvents);
    });
    if (halted_ || stream.flushing) return GST_FLOW_FLUSHING;
    stream.hasFrame = GST_IS_BUFFER(given);
    stream.ended = !stream.hasFrame && GST_EVENT_TYPE(given) == GST_EVENT_EOS;
    stream.ready.push_back(std::move(object));
    changed_.notify_all();
    return flow_;
  }

  // A flush is one stream's own. Its start overtakes the containers, and its stop goes in one.
  bool takeEvent(unsigned index, Stream& stream, EventRef event) {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP) {
      const std::scoped_lock lock(mutex_);
      stream.flushing = type == GST_EVENT_FLUSH_START;
      std::erase_if(stream.ready, [](const auto& object) {
        return GST_IS_BUFFER(object.get()) || GST_EVENT_TYPE(object.get()) == GST_EVENT_EOS;
      });
      stream.hasFrame = stream.ended = false;
      changed_.notify_all();
    }
    if (type == GST_EVENT_FLUSH_START)
      gst_pad_push_event(source_, wrapForStream(index, event.get()));
    return !GST_EVENT_IS_SERIALIZED(event.get()) ||
           append(stream, GST_MINI_OBJECT_CAST(event.release())) != GST_FLOW_FLUSHING;
  }

  bool sendUpstream(EventRef event) {
    unsigned index = 0;
    EventRef own = unwrapForStream(event.get(), index);
    if (!own) return gst_pad_event_default(source_, GST_OBJECT(gst()), event.release());
    const PadRef pad = padOf(gst(), concat("sink_", index).c_str());
    return pad && gst_pad_push_event(pad.get(), own.release());
  }

  bool sourceQuery(GstQuery* query) {
    return answerCaps(query, parseCaps(kBatchCaps).get()) ||
           gst_pad_query_default(source_, GST_OBJECT(gst()), query);
  }

  void activate(bool active) {
    {
      const std::scoped_lock lock(mutex_);
      halted_ = !active;
      flow_ = GST_FLOW_OK;
      changed_.notify_all();
    }
    if (!active) {
      gst_pad_stop_task(source_);
      return;
    }
    begun_ = over_ = false;
    gst_pad_start_task(
        source_, [](void* self) { static_cast<StreamMux*>(self)->pushNext(); }, this, nullptr);
  }

  /// With the caps of each stream at its index. Null if they are as before.
  CapsRef capsOf(const std::vector<BatchStream>& parts) {
    for (const BatchStream& part : parts) {
      for (const auto& object : part.objects) {
        if (GstCaps* caps =
                GST_IS_EVENT(object.get()) ? capsIn(GST_EVENT_CAST(object.get())) : nullptr) {
          streamCaps_[part.index] = share(caps);
          caps_.reset();
        }
      }
    }
    if (caps_) return nullptr;
    GValue all{};
    g_value_init(&all, GST_TYPE_ARRAY);
    for (unsigned index = 0; !streamCaps_.empty() && index <= streamCaps_.rbegin()->first;
         ++index) {
      GValue entry{};
      g_value_take_boxed(g_value_init(&entry, GST_TYPE_CAPS),
                         streamCaps_.contains(index) ? gst_caps_ref(streamCaps_[index].get())
                                                     : gst_caps_new_empty_simple("none"));
      gst_value_array_append_and_take_value(&all, &entry);
    }
    caps_ = parseCaps(kBatchCaps);
    if (!streamCaps_.empty()) gst_caps_set_value(caps_.get(), "streams", &all);
    g_value_unset(&all);
    return share(caps_.get());
  }

  /// Empty when it is halted. `last` is set once every stream has ended.
  std::vector<BatchStream> awaitParts(bool& last) {
    const auto hasSomething = [](const auto& entry) { return !entry.second->ready.empty(); };
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return halted_ || std::ranges::any_of(streams_, hasSomething); });
    std::vector<BatchStream> parts;
    if (halted_) return parts;
    bool anyEnded = false;
    bool anyRuns = false;
    for (auto& [index, stream] : streams_) {
      if (stream->pad != nullptr) (stream->ended ? anyEnded : anyRuns) = true;
      if (stream->ready.empty()) continue;
      parts.push_back({index, stream->sticky.all(), std::exchange(stream->ready, {})});
      stream->hasFrame = false;
      for (const auto& object : parts.back().objects) {
        if (!GST_IS_EVENT(object.get())) continue;
        GstEvent* event = GST_EVENT_CAST(object.get());
        if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) stream->sticky = {};
        if (GST_EVENT_IS_STICKY(event) && GST_EVENT_TYPE(event) != GST_EVENT_EOS)
          stream->sticky.update(event);
      }
    }
    last = anyEnded && !anyRuns;
    changed_.notify_all();
    return parts;
  }

  GstFlowReturn pushParts(std::vector<BatchStream> parts, bool last) {
    // After its end, a stream that is sought or added starts the whole anew.
    if (!begun_ || std::exchange(over_, false)) {
      gst_pad_push_event(source_,
                         gst_event_new_stream_start(
                             concat(GST_ELEMENT_NAME(gst()), "/", gst_util_seqnum_next()).c_str()));
      begun_ = false;
    }
    if (const CapsRef caps = capsOf(parts))
      gst_pad_push_event(source_, gst_event_new_caps(caps.get()));
    if (!std::exchange(begun_, true)) {
      GstSegment segment;
      gst_segment_init(&segment, GST_FORMAT_TIME);
      gst_pad_push_event(source_, gst_event_new_segment(&segment));
    }
    const GstFlowReturn flow = gst_pad_push(source_, makeBatch(std::move(parts)).release());
    if (last) gst_pad_push_event(source_, gst_event_new_eos());
    over_ = last;
    return flow;
  }

  void pushNext() {
    bool last = false;
    std::vector<BatchStream> parts = awaitParts(last);
    if (parts.empty()) {
      gst_pad_pause_task(source_);
      return;
    }
    const GstFlowReturn flow =
        guarded(gst(), GST_FLOW_ERROR, [&] { return pushParts(std::move(parts), last); });
    const std::scoped_lock lock(mutex_);
    flow_ = last ? GST_FLOW_OK : flow;
  }

  enum class Mode : std::uint8_t { Container };

  Mode mode_ = Mode::Container;
  GstPad* source_ = nullptr;
  // The task's.
  std::map<unsigned, CapsRef> streamCaps_;
  CapsRef caps_;
  bool begun_ = false;
  bool over_ = false;

  std::mutex mutex_;  ///< Guards what follows. Never held while pushing.
  std::condition_variable changed_;
  std::map<unsigned, std::shared_ptr<Stream>> streams_;
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool halted_ = true;
};

}  // namespace

GType streamMuxType() {
  static const GType kType = registerType({
      .name = "vdtstreammux",
      .typeName = "VdtStreamMux",
      .title = "Stream muxer",
      .category = "Muxer/Video",
      .description = "Batches up to 256 video streams of any size and frame rate into one stream",
      .pads = {{"sink_%u", GST_PAD_SINK, kPixelCaps, GST_PAD_REQUEST},
               {"src", GST_PAD_SRC, kBatchCaps}},
      .create = create<StreamMux>,
  });
  return kType;
}

}  // namespace vidette

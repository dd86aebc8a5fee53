#include <array>
#include <atomic>
#include <utility>

#include "gst/elements/elements.hpp"
#include "gst/inference/neighbours.hpp"
#include "gst/meta/batch.hpp"
#include "gst/meta/tensor_stream.hpp"
#include "gst/support/element.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

class StreamDemux final : public Element {
 public:
  void construct() override {
    sink_ = addPad("sink", {.chain = [this](BufferRef buffer) { return unpack(std::move(buffer)); },
                            .event = [this](EventRef event) { return takeEvent(std::move(event)); },
                            .query = [this](GstQuery* query) { return sinkQuery(query); }});
  }

  void stop() override {
    for (Stream& stream : streams_) {
      stream.sticky = {};
      stream.flushing = false;
    }
  }

  GstPad* requestPad(GstPadTemplate* /*kind*/, const char* name) override {
    const std::optional<unsigned> index = padIndex(gst(), "src_", name, kMaxStreams);
    if (!index) return nullptr;
    streams_[*index].fresh = true;
    GstPad* pad =
        addPad("src_%u",
               {.event =
                    [this, index](EventRef event) {
                      return gst_pad_push_event(sink_, wrapForStream(*index, event.get()));
                    },
                .query = [this, index](GstQuery* query) { return sourceQuery(*index, query); }},
               concat("src_", *index));
    return pad;
  }

 private:
  struct Stream {
    StickyEvents sticky;             ///< What its pad has been sent.
    std::atomic<bool> fresh = true;  ///< Its pad is new, and has been sent nothing.
    std::atomic<bool> flushing = false;
  };

  PadRef padFor(unsigned index) const { return padOf(gst(), concat("src_", index).c_str()); }

  static bool peerAllows(GstPad* pad, const char* caps) {
    return gst_caps_can_intersect(CapsRef(gst_pad_peer_query_caps(pad, nullptr)).get(),
                                  parseCaps(caps).get()) != 0;
  }

  /// The first branch speaks for all, since they get the same kind of buffers.
  bool sinkQuery(GstQuery* query) const {
    PadRef first;
    for (unsigned index = 0; index < kMaxStreams && !first; ++index) first = padFor(index);
    if (kDecoderOptions.is(query)) return first && gst_pad_peer_query(first.get(), query);
    const bool tensors = !first || peerAllows(first.get(), kTensorCaps);
    return answerCaps(
        query, parseCaps(tensors ? concat(kBatchCaps, "; ", kTensorCaps) : kBatchCaps).get());
  }

  bool sourceQuery(unsigned index, GstQuery* query) {
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY || GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM)
      return gst_pad_peer_query(sink_, query);
    const PadRef pad = padFor(index);
    CapsRef caps(pad ? gst_pad_get_current_caps(pad.get()) : nullptr);
    if (!caps) {
      const bool tensors = peerAllows(sink_, kTensorCaps);
      caps = parseCaps(tensors ? concat(kAnyVideoCaps, "; ", kTensorCaps) : kAnyVideoCaps);
    }
    return answerCaps(query, caps.get());
  }

  bool takeEvent(EventRef event) {
    unsigned index = 0;
    if (EventRef flush = unwrapForStream(event.get(), index)) {
      if (ofTensors_) return true;  // The flush would never end, as tensors carry no events.
      streams_.at(index).flushing = true;
      const PadRef pad = padFor(index);
      return pad && gst_pad_push_event(pad.get(), flush.release());
    }
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_FLUSH_STOP) stop();
    if (GstCaps* caps = capsIn(event.get())) ofTensors_ = isNamed(caps, kTensorCaps);
    if (type == GST_EVENT_EOS) {
      for (index = 0; index < kMaxStreams; ++index) {
        const PadRef pad = padFor(index);
        if (pad && !EventRef(gst_pad_get_sticky_event(pad.get(), GST_EVENT_EOS, 0)))
          gst_pad_push_event(pad.get(), share(event.get()).release());
      }
    }
    // The other events describe the containers, not the streams.
    return (type != GST_EVENT_FLUSH_START && type != GST_EVENT_FLUSH_STOP) ||
           gst_pad_event_default(sink_, GST_OBJECT(gst()), event.release());
  }

  static void send(Stream& stream, GstPad* pad, EventRef event) {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_FLUSH_STOP) stream.flushing = false;
    if (type == GST_EVENT_STREAM_START && stream.sticky.update(event.get())) stream.sticky = {};
    if (!GST_EVENT_IS_STICKY(event.get()) || type == GST_EVENT_EOS ||
        stream.sticky.update(event.get()))
      gst_pad_push_event(pad, event.release());
  }

  /// A buffer for each frame, after events that make a stream of them.
  std::vector<BatchStream> splitTensors(GstBuffer* buffer) const {
    const EventRef caps(gst_pad_get_sticky_event(sink_, GST_EVENT_CAPS, 0));
    TensorBatch batch = readTensors(buffer, capsIn(caps.get()));
    std::vector<BatchStream> parts;
    for (TensorFrame& frame : batch.frames) {
      BatchStream& part = parts.emplace_back(std::exchange(frame.stream, {}).value_or(0));
      const PadRef pad = padFor(part.index);
      if (pad && !EventRef(gst_pad_get_sticky_event(pad.get(), GST_EVENT_STREAM_START, 0)))
        part.sticky.emplace_back(
            gst_event_new_stream_start(concat(GST_ELEMENT_NAME(gst()), "/", part.index).c_str()));
      for (const GstEventType type : {GST_EVENT_CAPS, GST_EVENT_SEGMENT}) {
        if (GstEvent* event = gst_pad_get_sticky_event(sink_, type, 0))
          part.sticky.emplace_back(event);
      }
      const auto times = std::pair(frame.pts, frame.duration);
      BufferRef own = makeTensorBuffer({{std::move(frame)}, batch.model, batch.rate});
      std::tie(GST_BUFFER_PTS(own.get()), GST_BUFFER_DURATION(own.get())) = times;
      part.objects.emplace_back(GST_MINI_OBJECT_CAST(own.release()));
    }
    return parts;
  }

  GstFlowReturn unpack(BufferRef container) {
    std::vector<BatchStream> parts =
        ofTensors_ ? splitTensors(container.get()) : readBatch(container.get());
    container.reset();  // So that each frame has one owner, and can be drawn on in place.
    for (BatchStream& part : parts) {
      const PadRef pad = padFor(part.index);
      if (!pad) continue;
      Stream& stream = streams_[part.index];
      if (stream.fresh.exchange(false)) stream.sticky = {};
      for (EventRef& event : part.sticky) send(stream, pad.get(), std::move(event));
      for (auto& object : part.objects) {
        if (GST_IS_EVENT(object.get())) {
          send(stream, pad.get(), EventRef(GST_EVENT_CAST(object.release())));
        } else if (!stream.flushing) {
          // One stream that has ended or is unlinked must not stop the rest.
          const GstFlowReturn flow = gst_pad_push(pad.get(), GST_BUFFER_CAST(object.release()));
          if (flow <= GST_FLOW_NOT_NEGOTIATED) return flow;
        }
      }
    }
    return GST_FLOW_OK;
  }

  GstPad* sink_ = nullptr;
  std::atomic<bool> ofTensors_ = false;
  std::array<Stream, kMaxStreams> streams_;
};

}  // namespace

GType streamDemuxType() {
  static const GType kType = registerType({
      .name = "vdtstreamdemux",
      .typeName = "VdtStreamDemux",
      .title = "Stream demuxer",
      .category = "Demuxer/Video",
      .description =
          "Splits a batched stream from vdtstreammux, or its tensors, into one pad per stream",
      .pads = {{"sink", GST_PAD_SINK, concat(kBatchCaps, "; ", kTensorCaps)},
               {"src_%u", GST_PAD_SRC, concat(kAnyVideoCaps, "; ", kTensorCaps), GST_PAD_REQUEST}},
      .create = create<StreamDemux>,
  });
  return kType;
}

}  // namespace vidette

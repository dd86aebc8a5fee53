#include "gst/live/packet_caps.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/initialize.hpp"
#include "gst/support/video_frame.hpp"
#include "preprocess/rgb_copy.hpp"
#include "recording/footage.hpp"
#include "util/fail.hpp"
#include "vidette/recording.hpp"

namespace vidette {

/// Decodes video of one format.
class PacketDecoder {
 public:
  explicit PacketDecoder(TrackFormat given)
      : track(std::move(given)),
        pipeline_(hold(gst_pipeline_new(nullptr))),
        source_(pipeline_.get()),
        sink_(addElement(pipeline_.get(), "appsink",
                         {{"sync", "false"}, {"max-buffers", "2"}, {"caps", kPixelCaps}})),
        stopping_(pipeline_.get()) {
    GstElement* converter = addVideoConverter(pipeline_.get());
    link({converter, sink_});
    GstElement* decoder = addDecoder(pipeline_.get(), converter);
    tuneDecoder(decoder, converter, 0);
    link({source_.element(), decoder});
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  }

  bool isHungry() const {
    constexpr guint64 kAhead = 4;
    guint64 waiting = 0;
    g_object_get(source_.element(), "current-level-buffers", &waiting, nullptr);
    return !ending_ && waiting < kAhead;
  }

  void push(const MediaPacket& packet) { source_.push(packet); }

  void end() {
    GstFlowReturn flow = GST_FLOW_OK;
    g_signal_emit_by_name(source_.element(), "end-of-stream", &flow);
    ending_ = true;
  }

  bool isOver() const {
    gboolean over = FALSE;
    g_object_get(sink_, "eos", &over, nullptr);
    return ending_ && over != 0;
  }

  /// It waits a moment for one.
  SampleRef pull() {
    if (const MessageRef error{
            gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR)})
      fail("cannot play the recording: ", textOf(error.get()));
    GstSample* sample = nullptr;
    g_signal_emit_by_name(sink_, "try-pull-sample", GstClockTime{2 * GST_MSECOND}, &sample);
    return SampleRef(sample);
  }

  const TrackFormat track;

 private:
  ElementRef pipeline_;
  PacketSource source_;
  GstElement* sink_;
  bool ending_ = false;
  StopAtEnd stopping_;
};

class Player::Impl {
 public:
  Impl(const Catalog& catalog, const std::string& camera, TimeSpan span)
      : span_(span), footage_(playlistOf(catalog, camera, span), span), coming_(footage_.next()) {}

  std::optional<PlayedFrame> next() {
    for (;;) {
      if (decoder_ && decoder_->isOver()) decoder_.reset();
      if (!decoder_ && !coming_) return std::nullopt;
      PacketDecoder& decoder = decoder_ ? *decoder_ : decoder_.emplace(coming_->track());
      feed(decoder);
      const SampleRef sample = decoder.pull();
      if (!sample) continue;
      GstBuffer* buffer = gst_sample_get_buffer(sample.get());
      const auto utcNs = static_cast<std::int64_t>(GST_BUFFER_PTS(buffer));
      if (utcNs < span_.startNs || utcNs >= span_.endNs) continue;
      GstVideoInfo info;
      gst_video_info_from_caps(&info, gst_sample_get_caps(sample.get()));
      const VideoFrame frame(buffer, info, Orientation::Upright, GST_MAP_READ);
      return PlayedFrame{utcNs, cropOf(frame.view(), Rect::of(frame.view().size))};
    }
  }

 private:
  void feed(PacketDecoder& decoder) {
    while (decoder.isHungry()) {
      if (!coming_ || (!coming_->sound && coming_->track() != decoder.track)) return decoder.end();
      if (!coming_->sound) decoder.push(*coming_);
      coming_ = footage_.next();
    }
  }

  TimeSpan span_;
  Footage footage_;
  std::optional<MediaPacket> coming_;
  std::optional<PacketDecoder> decoder_;
};

Player::Player(const Catalog& catalog, const std::string& camera, TimeSpan span) {
  initializeGStreamer();
  impl_ = std::make_unique<Impl>(catalog, camera, span);
}

Player::~Player() = default;

std::optional<PlayedFrame> Player::next() {
  return impl_->next();
}

}  // namespace vidette

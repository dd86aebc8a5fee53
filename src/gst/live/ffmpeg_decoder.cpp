#include "gst/live/ffmpeg_decoder.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/timeline.hpp"
#include "gst/live/packet_caps.hpp"
#include "gst/support/element.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/media_samples.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

class FfmpegDecoder final : public Element {
 public:
  void construct() override {
    source_ = addPad("src", {});
    addPad("sink", {.chain = [this](BufferRef buffer) { return chain(buffer.get()); },
                    .event = [this](EventRef event) { return take(std::move(event)); }});
  }

  MediaRequest request;
  std::function<bool()> isLive;

 private:
  bool take(EventRef event) {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (const GstCaps* caps = capsIn(event.get())) {
      open(caps);
      return true;
    }
    if (type == GST_EVENT_EOS) {
      finish();
    } else if (!caps_ && GST_EVENT_IS_STICKY(event.get()) && type != GST_EVENT_STREAM_START) {
      afterCaps_.push_back(std::move(event));
      return true;
    }
    return gst_pad_push_event(source_, event.release());
  }

  void open(const GstCaps* caps) {
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &rate_.numerator,
                               &rate_.denominator);
    const std::optional<TrackFormat> format = trackIn(caps);
    if (!format || format == format_) return;
    finish();
    format_ = format;
    decoder_ = requireMediaPart().openDecoder(*format, request);
  }

  void finish() {
    if (!decoder_) return;
    decoder_->finish();
    pushFrames();
    decoder_.reset();
  }

  GstFlowReturn chain(GstBuffer* unit) {
    if (!decoder_) return GST_FLOW_OK;
    const std::string bytes = bytesIn(unit);
    const std::optional<std::int64_t> timeNs =
        GST_BUFFER_PTS_IS_VALID(unit) ? std::optional<std::int64_t>(unit->pts) : std::nullopt;
    newestNs_ = timeNs.value_or(newestNs_);
    decoder_->send({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, timeNs,
                   !GST_BUFFER_FLAG_IS_SET(unit, GST_BUFFER_FLAG_DELTA_UNIT));
    return pushFrames();
  }

  GstFlowReturn pushFrames() {
    std::optional<std::int64_t> backlogNs;
    while (std::optional<DecodedPicture> picture = decoder_->receive()) {
      if (!backlogNs) backlogNs = newestNs_ - picture->timeNs;
      if (request.makeSceneWatch && isLive()) pace(picture->timeNs, *backlogNs);
      picture->frameRate = rate_;
      TrackSample sample = sampleOf(*picture, 0);
      if (!caps_ || !gst_caps_is_equal(caps_.get(), sample.caps.get())) {
        caps_ = std::move(sample.caps);
        gst_pad_push_event(source_, gst_event_new_caps(caps_.get()));
        for (EventRef& event : std::exchange(afterCaps_, {}))
          gst_pad_push_event(source_, event.release());
      }
      const GstFlowReturn flow = gst_pad_push(source_, sample.buffer.release());
      if (flow != GST_FLOW_OK) return flow;
    }
    return GST_FLOW_OK;
  }

  /// What was gone back to is played fast, within a second, but not all at once: a model that is
  /// too slow for it then leaves out frames evenly.
  void pace(std::int64_t timeNs, std::int64_t backlogNs) {
    const std::int64_t speed = std::max<std::int64_t>(backlogNs / kSecondNs + 1, 4);
    const std::int64_t stepNs =
        std::clamp<std::int64_t>(timeNs - std::exchange(pacedNs_, timeNs), 0, kSecondNs / 10);
    const std::int64_t nowNs = steadyNowNs();
    dueNs_ = std::max(dueNs_ + stepNs / speed, nowNs);
    std::this_thread::sleep_for(std::chrono::nanoseconds(dueNs_ - nowNs));
  }

  GstPad* source_ = nullptr;
  std::optional<TrackFormat> format_;
  Ratio rate_;
  std::unique_ptr<SkippingDecoder> decoder_;
  CapsRef caps_;
  std::vector<EventRef> afterCaps_;
  std::int64_t newestNs_ = 0;
  std::int64_t pacedNs_ = 0;
  std::int64_t dueNs_ = 0;
};

}  // namespace

std::vector<GstElement*> addFfmpegDecoder(GstElement* pipeline, const GstCaps* caps,
                                          MediaRequest request, std::function<bool()> isLive) {
  static const GType kType =
      registerType({.name = "vdtffmpegdecoder",
                    .typeName = "VdtFfmpegDecoder",
                    .title = "FFmpeg decoder for cameras",
                    .category = "Codec/Decoder/Video",
                    .description = "Part of vdtsource",
                    .pads = {{"sink", GST_PAD_SINK, "ANY"}, {"src", GST_PAD_SRC, "video/x-raw"}},
                    .create = create<FfmpegDecoder>});
  const StoredCodec* codec = storedCodecOf(caps);
  if (codec == nullptr || std::string_view(codec->name) == "mjpeg") return {};
  std::vector<GstElement*> chain;
  if (codec->parser != nullptr) chain.push_back(addElement(pipeline, codec->parser));
  chain.push_back(addElement(pipeline, "capsfilter", {{"caps", codec->caps()}}));
  chain.push_back(addElement(pipeline, kType));
  link(chain);
  auto& decoder = dynamic_cast<FfmpegDecoder&>(*Element::of(chain.back()));
  decoder.request = std::move(request);
  decoder.isLive = std::move(isLive);
  return chain;
}

}  // namespace vidette

#include "gst/live/packet_caps.hpp"

#include <algorithm>
#include <array>

#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr std::array<StoredCodec, 12> kStoredCodecs{{
    {"h264", "video/x-h264", ",stream-format=avc,alignment=au", "h264parse"},
    {"h265", "video/x-h265", ",stream-format=hvc1,alignment=au", "h265parse"},
    {"av1", "video/x-av1", ",stream-format=obu-stream,alignment=tu", "av1parse"},
    {"vp8", "video/x-vp8", "", nullptr},
    {"vp9", "video/x-vp9", "", nullptr},
    {"mjpeg", "image/jpeg", "", nullptr},
    {"aac", "audio/mpeg,mpegversion=4", ",stream-format=raw", "aacparse"},
    {"mp3", "audio/mpeg,mpegversion=1,layer=3", "", nullptr},
    {"opus", "audio/x-opus,channel-mapping-family=0", "", nullptr},
    {"pcm_alaw", "audio/x-alaw", "", nullptr},
    {"pcm_mulaw", "audio/x-mulaw", "", nullptr},
    {"pcm_s16be", "audio/x-raw,format=S16BE,layout=interleaved", "", nullptr},
}};

/// RTP sends none, and containers need one. See RFC 7845, section 5.1.
std::string opusHeader(int channels) {
  using namespace std::string_literals;
  return "OpusHead\x01"s + static_cast<char>(channels) + "\0\0\x80\xBB\0\0\0\0\0"s;
}

CapsRef capsOf(const TrackFormat& track) {
  const auto* codec = std::ranges::find(kStoredCodecs, track.codec, &StoredCodec::name);
  if (codec == kStoredCodecs.end()) fail("cannot play the codec ", track.codec);
  CapsRef caps = parseCaps(
      codec->caps() + (track.rate > 0
                           ? concat(",rate=", track.rate, ",channels=", track.channels)
                           : concat(",width=", track.size.width, ",height=", track.size.height)));
  if (!track.header.empty() && track.codec != "opus") {
    const BufferRef header(gst_buffer_new_memdup(track.header.data(), track.header.size()));
    gst_caps_set_simple(caps.get(), "codec_data", GST_TYPE_BUFFER, header.get(), nullptr);
  }
  return caps;
}

}  // namespace

const StoredCodec* storedCodecOf(const GstCaps* caps) {
  const auto* codec = std::ranges::find_if(kStoredCodecs, [&](const StoredCodec& known) {
    return gst_caps_can_intersect(caps, parseCaps(known.family).get()) != 0;
  });
  return codec != kStoredCodecs.end() ? codec : nullptr;
}

std::optional<TrackFormat> trackIn(const GstCaps* caps) {
  const StoredCodec* codec = storedCodecOf(caps);
  if (codec == nullptr) return std::nullopt;
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  TrackFormat track{codec->name};
  gst_structure_get_int(fields, "width", &track.size.width);
  gst_structure_get_int(fields, "height", &track.size.height);
  gst_structure_get_int(fields, "rate", &track.rate);
  gst_structure_get_int(fields, "channels", &track.channels);
  if (const GValue* value = gst_structure_get_value(fields, "codec_data"))
    track.header = bytesIn(gst_value_get_buffer(value));
  if (track.codec == "opus") {
    track.rate = 48000;
    track.channels = std::clamp(track.channels, 1, 2);
    track.header = opusHeader(track.channels);
  }
  const bool described = track.size.height > 0 || (track.rate > 0 && track.channels > 0);
  if (!described || (codec->parser != nullptr && track.header.empty())) return std::nullopt;
  return track;
}

PacketSource::PacketSource(GstElement* pipeline)
    : element_(addElement(pipeline, "appsrc", {{"format", "time"}, {"max-bytes", "0"}})) {}

void PacketSource::push(const MediaPacket& packet) {
  if (packet.track() != track_)
    g_object_set(element_, "caps", capsOf(track_ = packet.track()).get(), nullptr);
  using Bytes = std::shared_ptr<const std::string>;
  const std::size_t size = packet.bytes->size();
  const BufferRef buffer(gst_buffer_new_wrapped_full(
      GST_MEMORY_FLAG_READONLY, const_cast<char*>(packet.bytes->data()), size, 0, size,
      new Bytes(packet.bytes), [](void* held) { delete static_cast<Bytes*>(held); }));
  GST_BUFFER_PTS(buffer.get()) = packet.utcNs;
  if (!packet.key && !packet.sound) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(element_, "push-buffer", buffer.get(), &flow);
}

}  // namespace vidette

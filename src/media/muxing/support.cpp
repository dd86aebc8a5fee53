#include "media/muxing/support.hpp"

#include <algorithm>

namespace vidette::libav {

void describe(const TrackFormat& track, AVCodecParameters& parameters) {
  const AVCodecDescriptor* codec =
      avcodec_descriptor_get_by_name(track.codec == "h265" ? "hevc" : track.codec.c_str());
  if (codec == nullptr) fail("FFmpeg does not know the codec ", track.codec);
  parameters.codec_type = codec->type;
  parameters.codec_id = codec->id;
  parameters.width = track.size.width;
  parameters.height = track.size.height;
  parameters.sample_rate = track.rate;
  if (track.channels > 0) av_channel_layout_default(&parameters.ch_layout, track.channels);
  if (track.header.empty()) return;
  parameters.extradata =
      static_cast<std::uint8_t*>(av_mallocz(track.header.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  parameters.extradata_size = static_cast<int>(track.header.size());
  std::ranges::copy(track.header, parameters.extradata);
}

TrackFormat trackOf(const AVCodecParameters& parameters) {
  return {parameters.codec_id == AV_CODEC_ID_HEVC ? "h265" : avcodec_get_name(parameters.codec_id),
          {parameters.extradata, parameters.extradata + parameters.extradata_size},
          {parameters.width, parameters.height},
          parameters.sample_rate,
          parameters.ch_layout.nb_channels};
}

Packet packetWith(std::string_view bytes, bool key) {
  Packet packet(av_packet_alloc());
  check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "cannot copy a frame");
  std::ranges::copy(bytes, reinterpret_cast<char*>(packet->data));
  packet->flags = key ? AV_PKT_FLAG_KEY : 0;
  return packet;
}

std::shared_ptr<const std::string> bytesOf(const AVPacket& packet) {
  return std::make_shared<std::string>(reinterpret_cast<const char*>(packet.data), packet.size);
}

}  // namespace vidette::libav

#include "media/ffmpeg/camera_decoder.hpp"

#include <algorithm>

#include "core/timeline.hpp"
#include "media/ffmpeg/decoder_trial.hpp"
#include "media/ffmpeg/still_skipper.hpp"
#include "media/frame_clock.hpp"

namespace vidette::libav {
namespace {

using CodecParameters =
    Owned<AVCodecParameters, freeThrough<AVCodecParameters, avcodec_parameters_free>>;

CodecParameters parametersOf(const TrackFormat& format) {
  const AVCodecDescriptor* codec =
      avcodec_descriptor_get_by_name(format.codec == "h265" ? "hevc" : format.codec.c_str());
  if (codec == nullptr) fail("FFmpeg does not know the codec ", format.codec);
  CodecParameters parameters(avcodec_parameters_alloc());
  parameters->codec_type = codec->type;
  parameters->codec_id = codec->id;
  parameters->extradata =
      static_cast<std::uint8_t*>(av_mallocz(format.header.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  parameters->extradata_size = static_cast<int>(format.header.size());
  std::ranges::copy(format.header, parameters->extradata);
  return parameters;
}

class CameraDecoder final : public SkippingDecoder {
 public:
  CameraDecoder(const TrackFormat& format, const MediaRequest& request)
      : parameters_(parametersOf(format)),
        decoder_(*parameters_, kNanoseconds, request.threads, true),
        notify_(request.notify) {
    tryHardware(decoder_, *parameters_, request);
    if (request.makeSceneWatch)
      skipper_.emplace(decoder_, request.makeSceneWatch(), kLongestWaitNs);
  }

  void send(std::span<const std::uint8_t> bytes, std::optional<std::int64_t> timeNs,
            bool key) override {
    Packet packet(av_packet_alloc());
    check(av_new_packet(packet.get(), static_cast<int>(bytes.size())), "cannot hold a frame");
    std::ranges::copy(bytes, packet->data);
    packet->pts = timeNs.value_or(AV_NOPTS_VALUE);
    packet->flags = key ? AV_PKT_FLAG_KEY : 0;
    if (!skipper_) return decoder_.send(packet.get());
    // A long frame, so that B-frames are not taken for a clock that has stepped back.
    constexpr std::int64_t kFrameNs = kSecondNs / 4;
    skipper_->send(std::move(packet), clock_.place(timeNs, kFrameNs));
  }

  void finish() override { skipper_ ? skipper_->send(nullptr, 0) : decoder_.send(nullptr); }

  std::optional<DecodedPicture> receive() override {
    Decoded decoded = skipper_ ? skipper_->receive() : Decoded{decoder_.receive()};
    if (!decoded.frame) return std::nullopt;
    decoded.frame->pts = std::max<std::int64_t>(decoded.frame->best_effort_timestamp, -1);
    return converter_.convert(std::move(decoded), notify_);
  }

 private:
  /// More could not be caught up with before newer packets have to be dropped.
  static constexpr std::int64_t kLongestWaitNs = 12 * kSecondNs;

  CodecParameters parameters_;
  TrackDecoder decoder_;
  std::optional<StillSkipper> skipper_;
  PictureConverter converter_;
  FrameClock clock_;
  Notify notify_;
};

}  // namespace

std::unique_ptr<SkippingDecoder> openCameraDecoder(const TrackFormat& format,
                                                   const MediaRequest& request) {
  return std::make_unique<CameraDecoder>(format, request);
}

}  // namespace vidette::libav

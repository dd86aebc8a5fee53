#include "media/ffmpeg/decoder.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/intreadwrite.h>
}

#include <utility>

#include "core/rect.hpp"

namespace vidette::libav {
namespace {

void cropAsContainerSays([[maybe_unused]] AVFrame& frame,
                         [[maybe_unused]] const AVCodecParameters& parameters) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)
  const AVPacketSideData* sides = av_packet_side_data_get(
      parameters.coded_side_data, parameters.nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
  if (sides == nullptr || sides->size < 16) return;
  const auto side = [&](std::size_t index) { return AV_RL32(sides->data + 4 * index); };
  crop(frame, side(2), side(0), side(3), side(1));
#endif
}

/// Null if it cannot be read.
Frame downloaded(const AVFrame& onDevice) {
  Frame frame(av_frame_alloc());
  if (av_hwframe_transfer_data(frame.get(), &onDevice, 0) < 0) return nullptr;
  av_frame_copy_props(frame.get(), &onDevice);
  // On a device, only the right and the bottom can be cropped.
  check(av_frame_apply_cropping(frame.get(), AV_FRAME_CROP_UNALIGNED), "its crop does not fit");
  return frame;
}

}  // namespace

TrackDecoder::TrackDecoder(const AVCodecParameters& parameters, AVRational unit, unsigned threads,
                           bool live)
    : parameters_(parameters), unit_(unit), live_(live) {
  const bool video = parameters_.codec_type == AVMEDIA_TYPE_VIDEO;
  const AVCodec* codec = avcodec_find_decoder(parameters_.codec_id);
  if (codec == nullptr)
    fail("FFmpeg has no decoder for its ", codecNameOf(parameters_), video ? " video" : " sound");
  if (parameters_.width > 0 && parameters_.height > 0)
    checkSize(parameters_.width, parameters_.height);
  open(codec, threads);
}

void TrackDecoder::use(const HardwareDecoder& hardware) {
  hardware_ = hardware;
  open(hardware.codec, 1);
}

void TrackDecoder::open(const AVCodec* codec, unsigned threads) {
  context_.reset(avcodec_alloc_context3(codec));
  check(avcodec_parameters_to_context(context_.get(), &parameters_), "cannot set up its decoder");
  context_->pkt_timebase = unit_;
  context_->thread_count = static_cast<int>(threads);
  context_->flags |= AV_CODEC_FLAG_UNALIGNED;  // Or less is cropped on the left than is asked.
  context_->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
  if (live_) context_->thread_type = FF_THREAD_SLICE;
  if (live_ && parameters_.codec_id == AV_CODEC_ID_AV1) context_->flags |= AV_CODEC_FLAG_LOW_DELAY;
  if (hardware_) context_->hw_device_ctx = av_buffer_ref(hardware_->device);
  context_->opaque = this;
  context_->get_buffer2 = allocate;
  check(avcodec_open2(context_.get(), codec, nullptr),
        concat("its ", codecNameOf(parameters_), " decoder does not start").c_str());
}

int TrackDecoder::allocate(AVCodecContext* context, AVFrame* frame, int flags) {
  if (std::max(context->width, context->height) <= kMaxPictureSide)
    return avcodec_default_get_buffer2(context, frame, flags);
  static_cast<TrackDecoder*>(context->opaque)->refusedSize_ = {context->width, context->height};
  return AVERROR(EINVAL);
}

void TrackDecoder::countFailure(int status) {
  ++failures_;
  if (const Size size = refusedSize_; size.width > 0) checkSize(size.width, size.height);
  if (status == AVERROR(ENOMEM)) fail("there is not enough memory to decode it");
}

void TrackDecoder::send(const AVPacket* packet) {
  draining_ = packet == nullptr;
  if (!draining_ && packet->size == 0) return;  // It would be taken for the end.
  if (!draining_ && choose_) {
    if (const auto hardware = std::exchange(choose_, nullptr)(*packet)) use(*hardware);
  }
  const int status = avcodec_send_packet(context_.get(), packet);
  if (status < 0 && status != AVERROR_EOF) countFailure(status);
}

Frame TrackDecoder::receive() {
  constexpr int kMostFailuresInARow = 256;
  Frame frame(av_frame_alloc());
  for (int failed = 0; failed < kMostFailuresInARow; ++failed) {
    const int status = avcodec_receive_frame(context_.get(), frame.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) break;
    if (status < 0) {
      countFailure(status);
      continue;
    }
    if (frame->hw_frames_ctx != nullptr) {
      frame = downloaded(*frame);
      if (!frame) fail("a frame cannot be read back from ", hardware_ ? hardware_->kind : "");
    } else if (hardware_ && hardware_->required) {
      fail(hardware_->kind, " cannot decode its ", codecNameOf(parameters_), " video of ",
           frame->width, "x", frame->height, " here");
    }
    cropAsContainerSays(*frame, parameters_);
    return frame;
  }
  ended_ = draining_;
  return nullptr;
}

Frame TrackDecoder::decodeAlone(const AVPacket& keyframe) {
  send(&keyframe);
  Frame frame = receive();
  if (!frame) {
    send(nullptr);
    frame = receive();
  }
  flush();
  return frame;
}

void TrackDecoder::flush() {
  avcodec_flush_buffers(context_.get());
  draining_ = ended_ = false;
}

}  // namespace vidette::libav

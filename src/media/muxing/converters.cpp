extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <algorithm>
#include <array>
#include <utility>

#include "core/timeline.hpp"
#include "media/muxing/support.hpp"

namespace vidette::libav {
namespace {

using Coder = Owned<AVCodecContext, freeThrough<AVCodecContext, avcodec_free_context>>;
using Parameters =
    Owned<AVCodecParameters, freeThrough<AVCodecParameters, avcodec_parameters_free>>;

/// Decodes one track, whose format may change, and encodes what a subclass makes of its frames.
class Transcoder : public Converter {
 public:
  std::vector<MediaPacket> convert(const MediaPacket& given) override {
    if (!decoder_ || given.track() != decoded_) {
      decode(nullptr);
      openDecoder(given.track());
    }
    const Packet packet = packetWith(*given.bytes, given.key);
    packet->pts = given.utcNs / kMillisecondNs;
    decode(packet.get());
    return std::exchange(made_, {});
  }

  std::vector<MediaPacket> finish() override {
    decode(nullptr);
    if (encoder_) encode(nullptr);
    return std::exchange(made_, {});
  }

 protected:
  /// Its times are milliseconds.
  virtual void take(const AVFrame& frame) = 0;

  AVCodecContext* encoder() const { return encoder_.get(); }

  void openEncoder(const char* name, const std::function<void(AVCodecContext&)>& setUp,
                   Options& options) {
    const AVCodec* codec = avcodec_find_encoder_by_name(name);
    if (codec == nullptr) fail("this FFmpeg has no encoder ", name);
    Coder coder(avcodec_alloc_context3(codec));
    coder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    coder->thread_count = 1;
    setUp(*coder);
    check(avcodec_open2(coder.get(), codec, &options.entries), "cannot start an encoder");
    const Parameters parameters(avcodec_parameters_alloc());
    avcodec_parameters_from_context(parameters.get(), coder.get());
    StreamFormat format;
    (codec->type == AVMEDIA_TYPE_AUDIO ? format.sound : format.video) = trackOf(*parameters);
    format_ = std::make_shared<StreamFormat>(std::move(format));
    encoder_ = std::move(coder);
  }

  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder(), frame), "cannot encode");
    const bool sound = encoder_->codec_type == AVMEDIA_TYPE_AUDIO;
    for (const Packet packet(av_packet_alloc());
         avcodec_receive_packet(encoder(), packet.get()) == 0;)
      made_.push_back(
          {format_, bytesOf(*packet), sound, !sound && (packet->flags & AV_PKT_FLAG_KEY) != 0,
           av_rescale_q(packet->pts, encoder_->time_base, kMilliseconds) * kMillisecondNs});
  }

 private:
  void openDecoder(const TrackFormat& track) {
    const Parameters parameters(avcodec_parameters_alloc());
    describe(track, *parameters);
    const AVCodec* codec = avcodec_find_decoder(parameters->codec_id);
    if (codec == nullptr) fail("this FFmpeg has no decoder for ", track.codec);
    decoder_.reset(avcodec_alloc_context3(codec));
    avcodec_parameters_to_context(decoder_.get(), parameters.get());
    decoder_->pkt_timebase = kMilliseconds;
    check(avcodec_open2(decoder_.get(), codec, nullptr), "cannot start a decoder");
    decoded_ = track;
  }

  /// A damaged packet costs only its frame.
  void decode(const AVPacket* packet) {
    if (!decoder_) return;
    avcodec_send_packet(decoder_.get(), packet);
    for (const Frame frame(av_frame_alloc());
         avcodec_receive_frame(decoder_.get(), frame.get()) == 0;) {
      if (frame->pts != AV_NOPTS_VALUE) take(*frame);
    }
  }

  TrackFormat decoded_;
  Coder decoder_;
  Coder encoder_;
  std::shared_ptr<const StreamFormat> format_;
  std::vector<MediaPacket> made_;
};

class VideoConverter final : public Transcoder {
 public:
  explicit VideoConverter(int longestSide) : longestSide_(longestSide) {}

 private:
  void take(const AVFrame& frame) override {
    if (encoder() == nullptr) start(frame);
    const Frame scaled(av_frame_alloc());
    scaled->format = AV_PIX_FMT_YUV420P;
    scaled->width = encoder()->width;
    scaled->height = encoder()->height;
    scaled->pts = lastMs_ = std::max(frame.pts, lastMs_ + 1);
    check(av_frame_get_buffer(scaled.get(), 0), "cannot make a frame");
    scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height,
                                       static_cast<AVPixelFormat>(frame.format), scaled->width,
                                       scaled->height, AV_PIX_FMT_YUV420P, SWS_BILINEAR, nullptr,
                                       nullptr, nullptr));
    if (!scaler_) fail("cannot convert the video's pixels");
    const int* matrix = sws_getCoefficients(SWS_CS_DEFAULT);
    sws_setColorspaceDetails(scaler_.get(), matrix, frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0,
                             matrix, 0, 0, 1 << 16, 1 << 16);
    sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, scaled->data,
              scaled->linesize);
    encode(scaled.get());
  }

  void start(const AVFrame& frame) {
    const double shrink = std::min(1.0 * longestSide_ / std::max(frame.width, frame.height), 1.0);
    const auto even = [&](int side) {
      return std::max(static_cast<int>(side * shrink) / 2 * 2, 2);
    };
    Options options{{"preset", "superfast"}, {"tune", "zerolatency"}, {"crf", "23"}};
    openEncoder(
        "libx264",
        [&](AVCodecContext& coder) {
          coder.width = even(frame.width);
          coder.height = even(frame.height);
          coder.pix_fmt = AV_PIX_FMT_YUV420P;
          coder.colorspace = frame.colorspace;
          coder.color_range = AVCOL_RANGE_MPEG;
          coder.time_base = kMilliseconds;
          coder.framerate = {25, 1};
          coder.gop_size = 50;
        },
        options);
  }

  int longestSide_;
  std::int64_t lastMs_ = 0;
  Owned<SwsContext, sws_freeContext> scaler_;
};

class SoundConverter final : public Transcoder {
 public:
  SoundConverter(int rate, int channels)
      : waiting_(av_audio_fifo_alloc(AV_SAMPLE_FMT_FLTP, channels, 1)) {
    Options options{};
    openEncoder(
        "aac",
        [&](AVCodecContext& coder) {
          coder.sample_fmt = AV_SAMPLE_FMT_FLTP;
          coder.sample_rate = rate;
          coder.time_base = {1, rate};
          av_channel_layout_default(&coder.ch_layout, channels);
        },
        options);
  }

 private:
  static constexpr const char* kFailure = "cannot convert the sound";

  void take(const AVFrame& frame) override {
    const AVCodecContext& coder = *encoder();
    // Samples are counted, so that the jitter of their times cannot be heard, except over a gap.
    const std::int64_t due = av_rescale_q(frame.pts, kMilliseconds, coder.time_base) -
                             av_audio_fifo_size(waiting_.get());
    std::int64_t next = next_ && due - *next_ <= coder.sample_rate / 4 ? *next_ : due;
    SwrContext* resampler = resamplerFor(frame);
    const Frame converted = frameOf(swr_get_out_samples(resampler, frame.nb_samples) + 1);
    const int count =
        swr_convert(resampler, converted->extended_data, converted->nb_samples,
                    const_cast<const std::uint8_t**>(frame.extended_data), frame.nb_samples);
    check(count, kFailure);
    av_audio_fifo_write(waiting_.get(), reinterpret_cast<void**>(converted->extended_data), count);
    while (av_audio_fifo_size(waiting_.get()) >= coder.frame_size) {
      const Frame piece = frameOf(coder.frame_size);
      av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(piece->extended_data),
                         coder.frame_size);
      piece->pts = std::exchange(next, next + coder.frame_size);
      encode(piece.get());
    }
    next_ = next;
  }

  Frame frameOf(int samples) const {
    Frame frame(av_frame_alloc());
    frame->format = encoder()->sample_fmt;
    frame->nb_samples = samples;
    av_channel_layout_copy(&frame->ch_layout, &encoder()->ch_layout);
    check(av_frame_get_buffer(frame.get(), 0), kFailure);
    return frame;
  }

  SwrContext* resamplerFor(const AVFrame& frame) {
    const std::array kind{frame.format, frame.sample_rate, frame.ch_layout.nb_channels};
    if (std::exchange(kind_, kind) == kind) return resampler_.get();
    AVChannelLayout layout{};
    av_channel_layout_default(&layout, frame.ch_layout.nb_channels);
    SwrContext* made = nullptr;
    check(swr_alloc_set_opts2(
              &made, &encoder()->ch_layout, AV_SAMPLE_FMT_FLTP, encoder()->sample_rate, &layout,
              static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0, nullptr),
          kFailure);
    resampler_.reset(made);
    check(swr_init(made), kFailure);
    return made;
  }

  std::array<int, 3> kind_{};  ///< Of the samples that the resampler takes.
  Owned<SwrContext, freeThrough<SwrContext, swr_free>> resampler_;
  Owned<AVAudioFifo, av_audio_fifo_free> waiting_;
  std::optional<std::int64_t> next_;  ///< In samples.
};

}  // namespace

std::unique_ptr<Converter> makeVideoConverter(int longestSide) {
  return std::make_unique<VideoConverter>(longestSide);
}

std::unique_ptr<Converter> makeSoundConverter(int rate, int channels) {
  return std::make_unique<SoundConverter>(rate, channels);
}

}  // namespace vidette::libav

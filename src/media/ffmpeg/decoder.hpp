#pragma once

#include <atomic>

#include "media/ffmpeg/frames.hpp"
#include "media/ffmpeg/input_file.hpp"

namespace vidette::libav {

/// A way to decode on a device.
struct HardwareDecoder {
  std::string kind;
  const AVCodec* codec;
  AVBufferRef* device;
  bool required = false;  ///< Else FFmpeg may go on in software when the stream changes.
};

/// Decodes one track, and goes on after packets that it cannot use.
class TrackDecoder {
 public:
  /// `unit` is that of the packets' times. With `live`, no frame waits for a thread's turn.
  TrackDecoder(const AVCodecParameters& parameters, AVRational unit, unsigned threads, bool live);
  TrackDecoder(const AVStream& stream, unsigned threads)
      : TrackDecoder(*stream.codecpar, stream.time_base, threads, false) {}
  TrackDecoder(const TrackDecoder&) = delete;
  TrackDecoder& operator=(const TrackDecoder&) = delete;

  /// Before the first packet. Frames still come in system memory.
  void use(const HardwareDecoder& hardware);
  /// Asks `choose` at the first packet.
  void chooseHardwareBy(std::function<std::optional<HardwareDecoder>(const AVPacket&)> choose) {
    choose_ = std::move(choose);
  }

  /// Null is the end. Take all frames before sending more.
  void send(const AVPacket* packet);
  /// Null if it needs a packet, or has ended.
  Frame receive();
  bool ended() const { return ended_; }
  void flush();
  /// Null if a keyframe gives no picture by itself. The decoder is left flushed.
  Frame decodeAlone(const AVPacket& keyframe);

  /// How many packets it has failed on.
  unsigned failures() const { return failures_; }
  const AVCodecContext& context() const { return *context_; }

 private:
  static int allocate(AVCodecContext* context, AVFrame* frame, int flags);
  void open(const AVCodec* codec, unsigned threads);
  void countFailure(int status);

  const AVCodecParameters& parameters_;
  AVRational unit_;
  bool live_;
  std::function<std::optional<HardwareDecoder>(const AVPacket&)> choose_;
  std::optional<HardwareDecoder> hardware_;
  std::atomic<Size> refusedSize_{};
  Owned<AVCodecContext, freeThrough<AVCodecContext, avcodec_free_context>> context_;
  unsigned failures_ = 0;
  bool draining_ = false;
  bool ended_ = false;
};

}  // namespace vidette::libav

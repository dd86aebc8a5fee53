#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "media/muxing/containers.hpp"
#include "vidette/export.h"
#include "vidette/geometry.hpp"

// What FFmpeg's libraries do that GStreamer's usual plugins cannot. It is a library of its own,
// loaded at run time, which uses nothing of libvidette but headers. Failures are std::exceptions.

namespace vidette {

enum class Codec : std::uint8_t { H264, H265, Av1 };

/// For hardware encoders without a bit rate. AV1's scale goes up to 255, and the others' to 51.
constexpr int quantizerFor(Codec codec) {
  return codec == Codec::Av1 ? 100 : 23;
}
/// The same for NVENC, which has a scale of its own.
constexpr int nvencQualityFor(Codec codec) {
  return codec == Codec::Av1 ? 32 : 23;
}

inline constexpr std::array kCodecNames{"h264", "h265", "av1"};
inline constexpr unsigned kMaxBitrate = 2'048'000;

struct EncoderSettings {
  Codec codec = Codec::H264;
  unsigned bitrate = 4000;  ///< In kbit/s. 0 is constant quality.
  unsigned keyInterval = 30;
  unsigned bFrames = 0;
  bool signalsColor = true;
  bool lowDelay = false;
  unsigned threads = 0;    ///< 0 leaves it to the encoder.
  std::string hardware{};  ///< For FFmpeg: one of its encoders on a device, such as "h264_vaapi".
};

/// A frame as a byte stream, or as a temporal unit of AV1.
struct EncodedFrame {
  std::span<const std::uint8_t> bytes{};
  std::int64_t ptsNs = 0;
  std::int64_t dtsNs = 0;
  bool key = false;
};

/// A stream that is being pushed to a server.
class StreamWriter {
 public:
  virtual ~StreamWriter() = default;

  virtual void write(const EncodedFrame& frame) = 0;
};

class Libav {
 public:
  virtual ~Libav() = default;

  /// Connects to rtsp:// or rtmp://. The keyframe only describes the stream.
  virtual std::unique_ptr<StreamWriter> openStream(const std::string& url, Codec codec, Size size,
                                                   const EncodedFrame& keyframe,
                                                   std::stop_token stop) = 0;

  /// Whether a file's video can go over RTSP as it is.
  virtual bool canStream(const std::string& file) = 0;
  /// Pushes a file at its own pace, over and over, until it is asked to stop.
  virtual void loopFile(const std::string& file, const std::string& url, std::stop_token stop,
                        const std::function<void()>& onStarted) = 0;

  virtual std::unique_ptr<Muxer> makeMuxer(MuxerSetup setup) = 0;
  /// The file stays the caller's.
  virtual std::unique_ptr<Demuxer> makeDemuxer(int descriptor) = 0;
  /// All of its frames have the size of the first, shrunk to `longestSide`.
  virtual std::unique_ptr<Converter> makeVideoConverter(int longestSide) = 0;
  virtual std::unique_ptr<Converter> makeSoundConverter(int rate, int channels) = 0;
};

}  // namespace vidette

/// What the library exports. It lives as long as the process.
extern "C" VIDETTE_API vidette::Libav* vidette_libav_v1();

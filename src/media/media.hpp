#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "media/media_packet.hpp"
#include "util/notice.hpp"
#include "vidette/export.h"
#include "vidette/geometry.hpp"

// Reading files through FFmpeg's libraries. The code behind this is a library of its own, loaded
// at run time, which uses nothing of libvidette but headers. Failures are std::exceptions.

struct AVFrame;

namespace vidette {

struct Ratio {
  int numerator = 0;
  int denominator = 1;
};

/// A decoded frame of eight bits a sample, progressive and in standard dynamic range.
struct DecodedPicture {
  struct Plane {
    std::span<const std::uint8_t> bytes{};
    int stride = 0;
  };

  std::shared_ptr<void> owner{};  ///< Of the planes, which the decoder may still be reading.
  const char* layout = nullptr;   ///< Such as "I420" or "RGB".
  Size size{};
  std::vector<Plane> planes{};
  int matrix = 2;  ///< These three are codes of ITU-T H.273, in which 2 is "not stated".
  int primaries = 2;
  int transfer = 2;
  bool fullRange = false;
  bool chromaAtLeft = false;
  bool chromaAtTop = false;
  Ratio pixelAspect{1, 1};
  Ratio frameRate{};  ///< 0 if there is none.
  Orientation orientation = Orientation::Upright;
  std::int64_t timeNs = 0;
  std::int64_t durationNs = 0;  ///< 0 for a still image.
  unsigned undecodedBefore = 0;
  bool afterStill = false;  ///< Nothing has moved since the picture before.
};

struct SoundFormat {
  std::string coding{};  ///< FFmpeg's name of a codec, such as "aac", or of samples, such as "s16".
  std::string header{};
  int rate = 0;
  int channels = 0;
  std::uint64_t speakers = 0;  ///< As in a WAVE file. 0 is not stated.

  bool operator==(const SoundFormat&) const = default;
};

/// Interleaved samples, or one packet as it is stored.
struct SoundPiece {
  SoundFormat format{};
  std::string bytes{};
  std::int64_t timeNs = 0;
  std::int64_t durationNs = 0;
};

/// Gives a track's pictures or sound in order. Times never go back.
template <typename Item>
class TrackReader {
 public:
  virtual ~TrackReader() = default;

  /// Nothing at the end.
  virtual std::optional<Item> read() = 0;
  /// The next item is the one that covers this time.
  virtual void seek(std::int64_t timeNs) = 0;
  virtual std::optional<std::int64_t> endNs() const = 0;
};

/// Takes frames of one size and format, and gives one for each, a frame later.
class Deinterlacer {
 public:
  virtual ~Deinterlacer() = default;

  /// Null is the end.
  virtual void send(AVFrame* frame) = 0;
  virtual bool receive(AVFrame& frame) = 0;
};

inline constexpr const char* kNothingToSkip =
    "has no frames between keyframes, so every frame is decoded, even in a still scene";

/// Tells whether a stream's scene changes.
class SceneWatch {
 public:
  virtual ~SceneWatch() = default;

  /// Takes each frame in turn.
  virtual bool hasChanged(const DecodedPicture& picture, std::int64_t timeNs) = 0;
  /// Takes a frame from further on, which is forgotten again if it differs.
  virtual bool isUnchanged(const DecodedPicture& picture) = 0;
};

/// Decodes a camera's video, but for any still stretches that it is to skip.
class SkippingDecoder {
 public:
  virtual ~SkippingDecoder() = default;

  /// Take all pictures before sending more.
  virtual void send(std::span<const std::uint8_t> bytes, std::optional<std::int64_t> timeNs,
                    bool key) = 0;
  virtual void finish() = 0;
  /// A picture's time is -1 if its packet had none.
  virtual std::optional<DecodedPicture> receive() = 0;
};

/// FFmpeg's names for the interfaces to video hardware.
inline constexpr std::array kHardwareKinds{"cuda", "vaapi", "vulkan"};
/// Those that "auto" tries, in order. FFmpeg's Vulkan decoding can crash when the size changes.
inline constexpr std::array kAutoHardwareKinds{"cuda", "vaapi"};

struct MediaRequest {
  std::string path{};                   ///< "-" is standard input.
  std::vector<std::string> pictures{};  ///< If there are any, these are the frames.
  double framesPerSecond = 0;           ///< For frames that have no times. 0 is not given.
  unsigned videoTrack = 0;              ///< From 1. 0 is not given.
  unsigned threads = 0;                 ///< 0 leaves it to the decoder.
  unsigned neededInterval = 1;          ///< Other frames are decoded only if these refer to them.
  Notify notify{};
  std::function<void(std::uint64_t frames)> onLoss{};
  std::function<bool()> interrupted{};  ///< Asked while waiting on a pipe.
  std::function<std::unique_ptr<Deinterlacer>(const AVFrame&)> makeDeinterlacer{};
  /// If it is set, only keyframes are decoded while the scene is still.
  std::function<std::unique_ptr<SceneWatch>()> makeSceneWatch{};
  std::string decoder = "software";  ///< Or "auto", or one of kHardwareKinds.
  Notify log{};
};

/// An open input, of which one track can be read. For a second track, open it again.
class MediaFile {
 public:
  virtual ~MediaFile() = default;

  virtual bool hasVideo() const = 0;
  /// How its sound is stored, if it has any.
  virtual std::optional<SoundFormat> sound() const = 0;
  virtual std::unique_ptr<TrackReader<DecodedPicture>> readVideo() = 0;
  virtual std::unique_ptr<TrackReader<SoundPiece>> readSound(bool asStored) = 0;
  /// ".mp4" or ".mkv": what can hold its tracks as they are.
  virtual std::string clipExtension() const = 0;
  /// Copies its video and sound into that kind of file, from the keyframe before the span.
  virtual void copyClip(std::int64_t fromNs, std::int64_t toNs, const std::string& path) = 0;
};

class Media {
 public:
  virtual ~Media() = default;

  /// Whether a file is one picture, by its content. False if it cannot be read.
  virtual bool isStill(const std::string& path) = 0;
  virtual std::unique_ptr<MediaFile> open(MediaRequest request) = 0;
  virtual std::unique_ptr<SkippingDecoder> openDecoder(const TrackFormat& format,
                                                       const MediaRequest& request) = 0;
  /// Whether a device of one of kHardwareKinds opens.
  virtual bool hasHardware(const std::string& kind) = 0;
  virtual std::string version() = 0;
};

}  // namespace vidette

/// What the library exports. It lives as long as the process.
extern "C" VIDETTE_API vidette::Media* vidette_media_v1();
/// In a further library, since FFmpeg's filters take long to load. The caller owns the result.
extern "C" VIDETTE_API vidette::Deinterlacer* vidette_deinterlacer_v1(const AVFrame* first);

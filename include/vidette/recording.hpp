#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vidette/camera.hpp"
#include "vidette/catalog.hpp"
#include "vidette/image.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.
// A catalog must outlive what is made from it. What is being read is not deleted, by any process.

namespace vidette {

struct RecorderStatus {
  bool recording = false;
  std::string problem{};  ///< Why incoming frames are not being written.
  std::uint64_t frames = 0;
  std::uint64_t lostFrames = 0;
};

/// Records a camera's video and audio without re-encoding, for as long as this object exists.
class VIDETTE_API Recorder {
 public:
  Recorder(Catalog& catalog, const Camera& camera);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  RecorderStatus status() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

/// The times of the keyframes, from the last at or before the span's start.
VIDETTE_API std::vector<std::int64_t> keyframesOf(const Catalog& catalog, const std::string& camera,
                                                  TimeSpan span);

struct ClipOptions {
  /// Video in another codec is converted to H.264. Empty allows all that the container can hold.
  std::vector<std::string> codecs{};
};

/// Writes a .mp4 or .mkv file from the keyframe before the span up to the one after it, and returns
/// what it covers: nothing, and no file, if nothing was recorded. Gaps keep their length.
/// Times that were recorded twice, since the clock was set back, follow each other.
VIDETTE_API std::optional<TimeSpan> exportClip(const Catalog& catalog, const std::string& camera,
                                               TimeSpan span, const std::string& path,
                                               const ClipOptions& options = {});

/// The bytes that exportClip() would write, made as they are read. It uses no disk, and at most
/// about 32 MiB of memory. Use it from one thread at a time.
class VIDETTE_API ClipStream {
 public:
  /// `format` is "mp4" or "mkv". It goes through the footage once, to learn the size.
  ClipStream(const Catalog& catalog, const std::string& camera, TimeSpan span,
             const std::string& format, const ClipOptions& options = {});
  ~ClipStream();
  ClipStream(const ClipStream&) = delete;
  ClipStream& operator=(const ClipStream&) = delete;

  /// The time span that the clip covers, or nullopt if nothing was recorded.
  std::optional<TimeSpan> span() const;
  std::uint64_t size() const;
  /// Sequential reads are fastest. Throws if the footage has been deleted meanwhile.
  std::string read(std::uint64_t offset, std::size_t most);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

struct PlayedFrame {
  std::int64_t utcNs = 0;
  Image image{};
};

/// Decodes recordings with the best decoder present, as fast as frames are asked for.
class VIDETTE_API Player {
 public:
  Player(const Catalog& catalog, const std::string& camera, TimeSpan span);
  ~Player();
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  /// Returns the next frame, or nullopt at the end.
  std::optional<PlayedFrame> next();

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette

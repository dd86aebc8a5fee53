#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/geometry.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

class CameraFeed;
struct Source;

struct CameraStatus {
  std::string location{};  ///< Without secrets.
  bool online = false;
  std::string reason{};      ///< Why it is offline.
  std::string codec{};       ///< h264, h265, av1, vp8, vp9 or mjpeg. Empty before the first frame.
  std::string soundCodec{};  ///< Empty for none.
  Size size{};
  std::optional<double> frameAgeSeconds{};
  double framesPerSecond = 0;  ///< Over the last few seconds, as is `bitsPerSecond`.
  double bitsPerSecond = 0;
  std::uint64_t frames = 0;
  std::uint64_t outages = 0;
  std::string soundProblem{};  ///< Why sound that the camera offers is left out.
};

/// One connection to a live source, kept up for as long as anything uses it. Recorders, live views
/// and pipelines share its encoded frames, and none can hold up another. Any thread may use it.
class VIDETTE_API Camera {
 public:
  /// `location` is as in Source. Throws UsageError for one that can never work.
  Camera(std::string id, const std::string& location, double timeoutSeconds = 5);
  /// Uses the source's id, location, timeout, poll period, sound, CA file and fingerprint.
  explicit Camera(const Source& source);

  const std::string& id() const { return id_; }
  CameraStatus status() const;

 private:
  friend std::shared_ptr<CameraFeed> feedOf(const Camera& camera);

  std::string id_;
  std::shared_ptr<CameraFeed> feed_;
};

/// A piece of fragmented MP4, as a browser's Media Source Extensions take it.
struct Fragment {
  std::string bytes{};
  bool header = false;        ///< It starts a new stream.
  std::string codec{};        ///< h264, h265, av1 or aac.
  std::int64_t originNs = 0;  ///< The stream's time 0, since 1970.
  bool sound = false;         ///< Sound is a stream of its own, so that it never holds up video.
};

/// A camera's video for one viewer, from its latest keyframe on. Use it from one thread at a time.
class VIDETTE_API LiveView {
 public:
  /// Video in a codec that is not among `codecs` is converted to H.264.
  LiveView(const Camera& camera, std::vector<std::string> codecs);
  /// With `sound`, it also gives the camera's sound, as AAC.
  LiveView(const Camera& camera, std::vector<std::string> codecs, bool sound);
  ~LiveView();
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;

  /// The fragments since the last call. A viewer that falls behind skips to a later keyframe.
  std::vector<Fragment> take();

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette

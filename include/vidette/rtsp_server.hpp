#pragma once

#include <functional>
#include <memory>
#include <string>

#include "vidette/error.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// Serves files, and an application's own frames, as RTSP cameras. It runs MediaMTX, which ends
/// with it or with the process. Any thread may use it.
class VIDETTE_API RtspServer {
 public:
  /// `address` is "[HOST:]PORT": on loopback unless a host is given, and on a free port for 0.
  /// `notify` is told of problems that the server recovers from, on any thread.
  explicit RtspServer(const std::string& address = "8554",
                      std::function<void(const std::string&)> notify = {});
  ~RtspServer();
  RtspServer(const RtspServer&) = delete;
  RtspServer& operator=(const RtspServer&) = delete;

  /// The RTSP URL of a path. A path has ASCII letters, digits and any of "-._/".
  std::string url(const std::string& path) const;

  /// Plays a video over and over, at a path named after it, and returns its URL once it plays.
  /// One that is not H.264 or H.265 is converted first.
  std::string serveFile(const std::string& file);

  /// Sends a frame to the stream at a path, timestamped now. It does not wait: if the encoder is
  /// behind, an older frame is dropped. The stream keeps the size of its first frame.
  void push(const std::string& path, const Picture& picture);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette

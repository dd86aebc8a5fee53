#pragma once

#include <future>
#include <thread>

#include "util/notice.hpp"
#include "util/url.hpp"

namespace vidette {

/// MediaMTX as a child process. It is started again if it ends, and cannot outlive this process.
/// Anyone who reaches it may watch, and only this process may publish.
class MediaServer {
 public:
  /// Empty if it is not installed.
  static std::string program();

  /// Returns once it listens, or throws.
  MediaServer(Endpoint endpoint, Notify notify);

  std::string urlToPlay(const std::string& path) const;
  std::string urlToPublish(const std::string& path) const;

 private:
  void supervise(const std::stop_token& stop, std::promise<void> listening);
  /// Gives its last words. Throws if it cannot be started, or opens another port.
  std::string runOnce(const std::stop_token& stop, const std::function<void()>& onListening) const;
  Url urlOf(const std::string& path) const;

  Endpoint endpoint_;
  Notify notify_;
  std::string password_;
  std::jthread thread_;
};

}  // namespace vidette

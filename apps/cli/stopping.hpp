#pragma once

#include <functional>
#include <thread>

namespace vidette::cli {

/// While it exists, Ctrl-C or the end of a time limit asks for an orderly stop. A second Ctrl-C
/// ends the process, and so does a stop on SIGTERM that takes more than 9 s.
class StopRequest {
 public:
  /// `seconds` of 0 is no limit. `onRequest` is called once, on another thread. With `onReload`,
  /// SIGHUP calls that on a third thread, and stops only if the terminal has gone.
  explicit StopRequest(double seconds, std::function<void()> onRequest = {},
                       std::function<void()> onReload = {});

  /// False if the request came first.
  bool sleep(double seconds) const;
  /// Whether a signal has come, and not only the end of the time.
  static bool signalled();

 private:
  std::stop_source requested_;
  std::jthread watcher_;
  std::jthread reloader_;
};

}  // namespace vidette::cli

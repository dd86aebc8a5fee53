#pragma once

#include <chrono>

#include "gst/live/attempt.hpp"

namespace vidette {

/// Decides how long a connection may go without data, frames or sound, and says what it waits for.
/// It counts ticks, so that time for which the process was suspended does not count.
class Watchdog {
 public:
  /// What has come since the last tick.
  struct Signs {
    bool data = false;
    bool frames = false;
    bool answer = false;       ///< To a request that sets the stream up.
    bool awaitsSound = false;  ///< It was announced beside video, and none has come yet.
  };

  /// `wanted` names the frames, such as "video that can be decoded".
  Watchdog(const Attempt& attempt, const char* wanted) : attempt_(attempt), wanted_(wanted) {}

  /// How long the next tick is. Each wakes a thread, which adds up over many cameras.
  std::chrono::milliseconds step() const;
  /// Throws when the connection should be given up. It may be silent for `patience`.
  void tick(const Signs& seen, std::chrono::milliseconds patience);
  bool hasHeard() const { return heard_; }

 private:
  void watchFrames(const Signs& seen, std::chrono::milliseconds elapsed);

  const Attempt& attempt_;
  const char* wanted_;
  bool heard_ = false;
  bool framed_ = false;
  std::chrono::milliseconds silent_{0};
  std::chrono::milliseconds blind_{0};  ///< For how long data has come without a frame.
  std::chrono::milliseconds mute_{0};
};

}  // namespace vidette

#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace vidette {

/// False if it was asked to stop.
inline bool sleepUntil(const std::stop_token& stop, std::chrono::steady_clock::time_point end) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_until(lock, stop, end,
                                                   [&] { return stop.stop_requested(); });
}

inline bool sleepFor(const std::stop_token& stop, std::chrono::nanoseconds time) {
  return sleepUntil(stop, std::chrono::steady_clock::now() + time);
}

/// Spaces out attempts to connect: quick at first, and never more than 2 s from start to start.
class Retry {
 public:
  /// Waits until the next attempt is due. False if it was asked to stop.
  bool await(const std::stop_token& stop) {
    if (!sleepUntil(stop, last_ + pause_)) return false;
    const auto now = std::chrono::steady_clock::now();
    pause_ = now - last_ > kLasting ? kLeast : std::min(2 * pause_, kMost);
    last_ = now;
    return true;
  }

 private:
  static constexpr std::chrono::milliseconds kLeast{250};
  static constexpr std::chrono::milliseconds kMost{2000};
  static constexpr std::chrono::seconds kLasting{10};

  std::chrono::steady_clock::time_point last_{};
  std::chrono::milliseconds pause_{0};
};

}  // namespace vidette

#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace vidette {

/// Calls `onStall`, once and on its own thread, if `patience` passes without a sign of life.
class StallWatch {
 public:
  StallWatch(std::chrono::seconds patience, std::function<void()> onStall);

  void signOfLife() { alive_ = true; }
  /// Stops watching, without waiting.
  void dismiss() { thread_.request_stop(); }

 private:
  std::atomic<bool> alive_ = false;
  std::jthread thread_;
};

}  // namespace vidette

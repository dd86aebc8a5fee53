#pragma once

#include <chrono>
#include <optional>

#include "core/timeline.hpp"
#include "gst/support/handles.hpp"

namespace vidette {

/// A window that plays frames at their own pace. It is a pipeline of its own, so that closing it
/// cannot break a file that is being written.
class Window {
 public:
  /// The video sink that can open a window here, or null.
  static const char* availableSink();

  /// The same, but it throws if there is none.
  static const char* requireDisplay();

  /// Throws if there is no display.
  Window();
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Waits until the frame is due, unless it is live. False once the user has closed the window.
  bool show(GstCaps* caps, GstBuffer* buffer, bool live);

 private:
  using Clock = std::chrono::steady_clock;

  ElementRef pipeline_;
  GstElement* source_ = nullptr;
  Timeline timeline_;
  Clock::time_point lastDue_{};
  bool closed_ = false;
};

}  // namespace vidette

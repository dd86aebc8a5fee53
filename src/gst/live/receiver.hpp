#pragma once

#include <atomic>
#include <functional>

#include "core/live_location.hpp"
#include "gst/support/handles.hpp"

namespace vidette {

enum class Medium : std::uint8_t { Video, Sound };

/// The start of a connection's pipeline: whatever reads the location, up to its parsed streams.
class Receiver {
 public:
  /// All are called on streaming threads.
  struct Hooks {
    std::function<bool(Medium)> announce{};  ///< A stream will come. False refuses it.
    std::function<void(GstPad*)> onStream{};
    std::function<void()> onData{};
    /// An RTP packet, before its jitter buffer and after it.
    std::function<void(GstBuffer*)> onPacketIn{};
    std::function<void(GstBuffer*, Medium)> onPacketOut{};
  };

  /// Throws UsageError for a location that can never work. The pipeline is not started.
  Receiver(const LiveLocation& location, unsigned attempt, Hooks hooks);

  GstElement* pipeline() const { return pipeline_.get(); }
  /// Whether it has an end, as a file on a web server does. Ask once data flows.
  bool isFinite() const;
  /// Whether it fetches whole segments ahead of their time.
  bool readsAhead() const { return readsAhead_; }

 private:
  void openRtsp(const Url& url);
  void openUrl(const Url& url);
  void openFragment(const std::string& fragment);
  void watchParser(GstElement* parser);
  void parse(GstPad* pad);

  Hooks hooks_;
  Url url_;
  std::atomic<bool> readsAhead_ = false;
  ElementRef pipeline_;
};

}  // namespace vidette

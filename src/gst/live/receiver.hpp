#pragma once

#include <atomic>
#include <functional>
#include <stop_token>

#include "core/live_location.hpp"
#include "gst/live/frame_times.hpp"
#include "gst/support/handles.hpp"

namespace vidette {

enum class Medium : std::uint8_t { Video, Sound };

inline std::size_t indexOf(Medium medium) {
  return static_cast<std::size_t>(medium);
}

class CameraTap;

/// The start of a connection's pipeline: whatever reads the location, up to its parsed streams.
class Receiver {
 public:
  /// All are called on streaming threads.
  struct Hooks {
    std::function<bool(Medium)> announce{};  ///< A stream will come. False refuses it.
    std::function<void(GstPad*)> onStream{};
    std::function<void()> onData{};
    /// A packet of the frame with this timestamp is on its way, and its first came then.
    std::function<void(Medium, GstClockTime pts, std::int64_t arrivedNs)> onArrival{};
  };

  /// What has come since the last time of asking.
  struct Signs {
    bool data = false;
    bool frames = false;
  };

  /// Throws UsageError for a location that can never work. The pipeline is not started.
  Receiver(const LiveLocation& location, unsigned attempt, Hooks hooks);

  ~Receiver();
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;

  /// Plays until the stream ends, which gives true, or it is asked to stop. Throws for an error,
  /// for silence, and for data without the frames that `wanted` names.
  bool play(const std::stop_token& stop, std::chrono::milliseconds timeout,
            const std::function<Signs()>& signs, const char* wanted);
  /// No hook is called after this.
  void stop();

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
  SharedCamera shared_;
  FrameTimes byPacket_;
  ElementRef pipeline_;
  std::unique_ptr<CameraTap> tap_;
};

}  // namespace vidette

#pragma once

#include <atomic>
#include <functional>
#include <stop_token>

#include "gst/live/http_client.hpp"
#include "gst/live/rtsp_client.hpp"
#include "gst/live/snapshot_poller.hpp"
#include "gst/live/watchdog.hpp"

namespace vidette {

class CameraTap;

/// The start of a connection's pipeline: whatever reads the location, up to its parsed streams.
class Receiver {
 public:
  /// All are called on streaming threads.
  struct Hooks {
    std::function<bool(Medium)> announce{};  ///< A stream will come. False refuses it.
    std::function<void(GstPad*)> onStream{};
    /// Whether the connection is of no use without the medium.
    std::function<bool(Medium)> leads{};
    /// The frame with this timestamp is on its way, and its first packet came then.
    std::function<void(Medium, GstClockTime pts, std::int64_t arrivedNs)> onArrival{};
  };

  /// Throws UsageError for a location or settings that can never work. The pipeline is not started.
  Receiver(Attempt attempt, Hooks hooks);

  ~Receiver();
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;

  /// Plays until the stream ends, which gives true, or it is asked to stop. Throws for an error,
  /// for silence, and for data without the frames that `wanted` names.
  bool play(const std::stop_token& stop, const std::function<Watchdog::Signs()>& signs,
            const char* wanted);
  /// No hook is called after this.
  void stop();

  GstElement* pipeline() const { return pipeline_.get(); }
  void report(Report kind, const std::string& text) const { attempt_.report(kind, text); }
  /// Whether it has an end, as a file on a web server does. Ask once data flows.
  bool isFinite() const;
  /// Whether it is a fragment that does not read from the network.
  bool isLocal() const;
  /// Whether it fetches whole segments ahead of their time.
  bool readsAhead() const { return readsAhead_; }
  /// Whether a web server has given exactly one picture, as a snapshot URL does.
  bool gaveOnePicture() const { return http_ && pictures_ == 1; }

 private:
  void openRtsp();
  void openUrl();
  void openFragment(const std::string& fragment);
  void watchParser(GstElement* parser);
  void addStream(GstElement* parser, GstPad* pad);
  void repairTimestamps(GstElement* parser, GstPad* pad, Medium medium);
  void parse(GstPad* pad, Medium medium = Medium::Video);
  std::chrono::milliseconds patience(bool heard) const;
  void handleError(GstMessage* error);
  bool hasSource(bool (*matches)(GstElement*)) const;

  Attempt attempt_;
  Hooks hooks_;
  TlsTrust trust_;
  std::atomic<bool> readsAhead_ = false;
  std::atomic<bool> heard_ = false;
  std::atomic<bool> hasMedia_ = false;
  std::atomic<std::uint64_t> pictures_ = 0;
  bool soundFailed_ = false;
  std::array<FrameTimes, 2> arrivals_;
  ElementRef pipeline_;
  std::optional<RtspClient> rtsp_;
  std::optional<HttpClient> http_;
  std::optional<SnapshotPoller> poller_;
  std::unique_ptr<CameraTap> tap_;
};

}  // namespace vidette

#pragma once

#include <gst/rtsp/rtsp.h>
#include <gst/sdp/sdp.h>

#include <array>
#include <atomic>
#include <optional>

#include "gst/live/attempt.hpp"
#include "gst/live/frame_times.hpp"
#include "gst/live/tls_trust.hpp"

namespace vidette {

/// An rtspsrc, with what cameras need of it: one login, the right tracks, and keep-alives.
class RtspClient {
 public:
  /// All are called on streaming threads.
  struct Hooks {
    std::function<bool(Medium)> announce{};  ///< A track will come. False refuses it.
    std::function<void(Medium, GstPad*)> onTrack{};
    /// A packet with this timestamp is about to leave its track's pad, and came then.
    std::function<void(Medium, GstClockTime pts, std::int64_t arrivedNs)> onPacket{};
  };

  enum class Progress : std::uint8_t {
    Connecting,
    Asking,     ///< It is connected, and has had no answer.
    Answering,  ///< The camera has answered, and the tracks are being set up.
    Playing,
  };

  RtspClient(GstElement* pipeline, const Attempt& attempt, TlsTrust& trust, Hooks hooks);

  Progress progress() const { return progress_; }
  /// Whether the camera has answered a request up to PLAY since this was last asked.
  bool takeAnswer() { return answered_.exchange(false); }
  /// Throws for an error message that it can say more about than its text does.
  void explain(GstMessage* error);

 private:
  void beforeSend(GstRTSPMessage* request);
  void readDescription(GstSDPMessage* description);
  bool wantsSound() const;
  bool select(unsigned track, GstCaps* caps);
  void notePacket(GstBuffer* packet);
  void addTrack(GstPad* pad);
  void keepAlive(std::int64_t nowNs);
  std::string askForChallenges();

  const Attempt& attempt_;
  TlsTrust& trust_;
  Hooks hooks_;
  GstElement* source_;
  FrameTimes byPacket_;
  std::atomic<Progress> progress_ = Progress::Connecting;
  std::atomic<bool> answered_ = false;
  std::atomic<bool> takesSound_ = false;  ///< Beside video.
  std::atomic<bool> settingUpSound_ = false;

  // rtspsrc's thread's own.
  std::string lastRequest_;
  std::vector<unsigned> backchannels_;
  std::array<std::optional<unsigned>, 2> chosen_{};
  std::string soundProblem_;  ///< Why no sound track is taken, although there is one.
  bool needsKeepAlive_;
  std::int64_t keptAliveNs_ = 0;
};

}  // namespace vidette

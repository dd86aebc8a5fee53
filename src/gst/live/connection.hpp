#pragma once

#include <array>
#include <stop_token>

#include "gst/live/frame_times.hpp"
#include "gst/live/receiver.hpp"
#include "media/media.hpp"

namespace vidette {

/// One attempt to read a live source, in a pipeline of its own, so that its errors end only it.
class Connection {
 public:
  struct Options {
    LiveLocation location{};
    LiveSettings settings{};
    unsigned decoderThreads = 0;
    std::array<std::string, 2> caps{};  ///< For each Medium, what to give. Empty leaves it out.
    std::shared_ptr<StreamTelemetry> telemetry{};
    /// If it is set, only keyframes are decoded while the scene is still.
    std::function<std::unique_ptr<SceneWatch>()> makeSceneWatch{};
    std::string decoder = "auto";
    bool mayUseFfmpeg = false;  ///< For hardware that GStreamer has no element for.
  };

  /// What shows only once data flows.
  struct Nature {
    bool live = false;    ///< Frames come at their own pace.
    bool finite = false;  ///< Its end is not an outage.
    bool hasVideo = false;
    bool hasSound = false;
    std::optional<std::int64_t> durationNs{};
  };

  struct Decoded {
    Medium medium;
    BufferRef buffer;
    CapsRef caps;
    std::optional<std::int64_t> timeNs;
    StreamTelemetry::Times times;
    unsigned undecodedBefore = 0;
    bool afterStill = false;
    std::int64_t keptNs = 0;  ///< How long its packet waited for the scene to change.
  };

  /// Called on a streaming thread for each medium. It may wait.
  class Listener {
   public:
    virtual ~Listener() = default;

    /// Before anything is decoded.
    virtual void begin(const Nature& nature) = 0;
    virtual void take(Decoded decoded, const std::stop_token& stop) = 0;
    virtual void takeTags(EventRef tags) = 0;
  };

  /// Throws UsageError for a location that can never work.
  Connection(const Options& options, const Attempt& attempt, Listener& listener);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Returns at the end of a finite stream, or when asked to stop. Throws why else it ended.
  void run(const std::stop_token& stop);

 private:
  Receiver::Hooks hooks();
  bool announce(Medium medium);
  bool leads(Medium medium) const;
  void addStream(GstPad* pad);
  bool triesFfmpegsHardware(GstCaps* caps) const;
  /// Gives what it has added before `next`, in order.
  std::vector<GstElement*> addDecoding(GstCaps* caps, GstElement* next);
  void addGate(GstElement* queue);
  void addTap(GstElement* sink, Medium medium);
  void learnNature(GstPad* sink);
  StreamTelemetry::Times passPoint(StreamTelemetry::Point point, GstBuffer* buffer);

  const Options& options_;
  Listener& listener_;
  FrameTimes byPts_;
  bool skipsStill_ = false;
  std::array<std::atomic<bool>, 2> announced_{};
  std::array<std::atomic<bool>, 2> connected_{};
  std::once_flag begun_;
  std::atomic<bool> discards_ = false;
  std::atomic<bool> mayEnd_ = false;
  std::atomic<bool> awaitsSound_ = false;
  std::atomic<bool> decoded_ = false;
  std::atomic<int> handingOver_ = 0;
  std::stop_source closing_;
  Receiver receiver_;
};

}  // namespace vidette

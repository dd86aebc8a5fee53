#pragma once

#include <set>
#include <thread>

#include "gst/live/connection.hpp"
#include "gst/live/outlet.hpp"
#include "media/retimer.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Connects again and again, and makes one stream of what the connections give.
class LiveFeed final : private Connection::Listener {
 public:
  /// The format of the sound that comes beside video. It outlasts any one connection's.
  static constexpr const char* kSoundBeside =
      "audio/x-raw,format=S16LE,layout=interleaved,rate=48000,channels=2,channel-mask=(bitmask)3";

  struct Options {
    Connection::Options connection{};  ///< Without its caps.
    std::string id{};
    /// Called if the video first comes with sound. Null leaves that out.
    std::function<void(Outlet&)> offerSound{};
  };

  /// Adds outlets to the bin. Throws UsageError for a location that can never work.
  LiveFeed(GstElement* bin, GstPad* ghost, Options options);

 private:
  void work(const std::stop_token& stop);
  void chooseCaps();
  Attempt firstAttempt();
  void tell(Report kind, const std::string& text);
  void goOffline(const std::string& reason);
  void end();

  void begin(const Connection::Nature& nature) override;
  void take(Connection::Decoded decoded, const std::stop_token& stop) override;
  void takeTags(EventRef tags) override;
  /// Nothing if the buffer is to be dropped.
  std::optional<std::int64_t> timeFor(const Connection::Decoded& decoded, bool main);
  void stamp(Connection::Decoded& decoded, Outlet::Item& item);
  std::int64_t risingUtc(std::int64_t utcNs) const;
  Scene nextScene() const;
  Event report(const char* type, const Scene& scene, const std::string& reason = "") const;
  void keepSoundGoing(std::int64_t videoNs, const std::stop_token& stop);

  GstElement* bin_;
  Options options_;
  Outlet& main_;
  Outlet* beside_ = nullptr;

  std::mutex mutex_;  ///< Guards what follows. Never held while an outlet may wait.
  Connection::Nature nature_;
  Retimer retimer_;
  bool online_ = false;
  bool everOnline_ = false;
  bool lossless_ = false;
  bool soundOffered_ = false;
  std::uint64_t generation_ = 0;
  std::uint64_t sequence_ = 0;
  Size size_;
  std::int64_t lastNs_ = -1;
  std::int64_t lastUtcNs_ = 0;
  std::int64_t soundEndNs_ = 0;
  std::int64_t silenceEndNs_ = 0;
  std::set<std::string> reasonsSaid_;
  std::set<std::string> notesSaid_;

  std::jthread thread_;
};

}  // namespace vidette

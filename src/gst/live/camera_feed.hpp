#pragma once

#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "gst/live/attempt.hpp"
#include "media/media_packet.hpp"
#include "util/descriptors.hpp"
#include "vidette/camera.hpp"

namespace vidette {

/// Keeps a live source connected, and hands its packets to any number of listeners.
class CameraFeed : public std::enable_shared_from_this<CameraFeed> {
 public:
  /// Called one at a time, with the feed locked. They must not wait.
  struct Listener {
    std::function<void(const MediaPacket&)> onPacket{};
    std::function<void(const std::string& reason)> onOutage{};
  };
  /// Calls end when it goes. It keeps the feed.
  using Subscription = std::shared_ptr<void>;

  /// Throws UsageError for a location that can never work.
  CameraFeed(LiveLocation location, LiveSettings settings);

  /// The listener is first told of an outage under way, or given the packets since the latest
  /// keyframe, if that is no older than `replayNs`.
  Subscription subscribe(Listener listener, std::int64_t replayNs);
  CameraStatus status() const;

 private:
  void hand(const MediaPacket& packet);
  void tell(Report kind, const std::string& text);
  void goOffline(const std::string& reason);

  DescriptorClaim descriptors_;
  mutable std::mutex mutex_;
  std::list<Listener> listeners_;
  std::vector<MediaPacket> group_;  ///< From the latest keyframe. Empty if that is too much.
  std::size_t groupBytes_ = 0;
  std::deque<std::pair<std::int64_t, std::size_t>> recent_;  ///< Frames' arrivals and sizes.
  CameraStatus status_;
  bool failed_ = false;

  std::jthread thread_;
};

std::shared_ptr<CameraFeed> feedOf(const Camera& camera);

}  // namespace vidette

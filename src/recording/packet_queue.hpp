#pragma once

#include <deque>
#include <mutex>
#include <utility>

#include "core/timeline.hpp"
#include "gst/live/camera_feed.hpp"

namespace vidette {

/// Holds a camera's packets for a reader that works at its own pace. When too much waits, it drops
/// what comes until there is room and a keyframe.
class PacketQueue {
 public:
  struct Batch {
    std::deque<MediaPacket> packets{};
    std::uint64_t lostFrames = 0;
    bool offline = false;
  };

  PacketQueue(const Camera& camera, std::size_t maxBytes, std::int64_t replayNs)
      : maxBytes_(maxBytes),
        subscription_(feedOf(camera)->subscribe({std::bind_front(&PacketQueue::put, this),
                                                 [this](const std::string& /*reason*/) {
                                                   const std::scoped_lock lock(mutex_);
                                                   batch_.offline = true;
                                                 }},
                                                replayNs)) {}

  Batch take() {
    const std::scoped_lock lock(mutex_);
    bytes_ = 0;
    return std::exchange(batch_, {});
  }

 private:
  void put(const MediaPacket& packet) {
    constexpr std::size_t kOverheadBytes = 256;
    const std::scoped_lock lock(mutex_);
    open_ = bytes_ < maxBytes_ && (open_ || packet.key);
    begun_ = begun_ || open_;
    batch_.offline = false;
    if (open_) {
      bytes_ += packet.bytes->size() + kOverheadBytes;
      batch_.packets.push_back(packet);
    } else if (begun_ && !packet.sound) {
      ++batch_.lostFrames;
    }
  }

  std::size_t maxBytes_;
  std::mutex mutex_;
  Batch batch_;
  std::size_t bytes_ = 0;
  bool open_ = false;
  bool begun_ = false;
  CameraFeed::Subscription subscription_;
};

}  // namespace vidette

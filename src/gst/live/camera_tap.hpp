#pragma once

#include <array>

#include "gst/live/camera_feed.hpp"
#include "gst/live/packet_caps.hpp"
#include "gst/live/receiver.hpp"

namespace vidette {

/// Feeds a pipeline from a shared camera. An outage becomes an error on its bus.
class CameraTap {
 public:
  /// `onSource` gets the pad of each stream that the hooks accept.
  CameraTap(const SharedCamera& camera, GstElement* pipeline, const Receiver::Hooks& hooks,
            std::function<void(Medium, GstPad*)> onSource);

 private:
  void take(const MediaPacket& packet);
  void addSources(const StreamFormat& format);

  std::int64_t keyframeEveryNs_;
  GstElement* pipeline_;
  const Receiver::Hooks& hooks_;
  std::function<void(Medium, GstPad*)> onSource_;
  std::array<std::optional<PacketSource>, 2> sources_;
  std::optional<std::int64_t> lastKeyNs_;
  bool over_ = false;
  CameraFeed::Subscription subscription_;
};

}  // namespace vidette

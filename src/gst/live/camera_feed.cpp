#include "gst/live/camera_feed.hpp"

#include "core/timeline.hpp"
#include "gst/live/ingest.hpp"
#include "util/threads.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

constexpr std::int64_t kRateWindowNs = 5 * kSecondNs;
constexpr std::size_t kCameraDescriptors = 5;  // A bus, a connection and a recording.

}  // namespace

CameraFeed::CameraFeed(LiveLocation location, LiveSettings settings)
    : descriptors_(kCameraDescriptors, "the camera at " + location.name),
      status_{.location = location.name, .reason = "connecting"} {
  const Attempt first{.location = std::move(location),
                      .settings = std::move(settings),
                      .report = std::bind_front(&CameraFeed::tell, this)};
  // With room for the cameras before it, which may not have started all of theirs yet.
  constexpr std::size_t kCameraThreads = 32;
  requireThreads(kCameraThreads, "the camera at " + status_.location);
  const Ingest trial(first, {});
  thread_ = startThread([this, first](const std::stop_token& stop) {
    prepareNetworkThread("vdt-camera");
    keepConnected(stop, first, [&](const Attempt& attempt) {
      Ingest(attempt, std::bind_front(&CameraFeed::hand, this)).run(stop);
    });
  });
}

CameraFeed::Subscription CameraFeed::subscribe(Listener listener, std::int64_t replayNs) {
  const std::scoped_lock lock(mutex_);
  if (failed_ && listener.onOutage) listener.onOutage(status_.reason);
  if (!group_.empty() && steadyNowNs() - group_.front().arrivedNs <= replayNs) {
    for (const MediaPacket& packet : group_) listener.onPacket(packet);
  }
  const auto place = listeners_.insert(listeners_.end(), std::move(listener));
  return {this, [self = shared_from_this(), place](void* /*feed*/) {
            const std::scoped_lock leaving(self->mutex_);
            self->listeners_.erase(place);
          }};
}

void CameraFeed::hand(const MediaPacket& packet) {
  constexpr std::size_t kMaxGroupBytes = 8 << 20;
  constexpr std::size_t kMaxGroupPackets = 2048;
  const std::scoped_lock lock(mutex_);
  if (packet.key || groupBytes_ > kMaxGroupBytes || group_.size() > kMaxGroupPackets) {
    group_.clear();
    groupBytes_ = 0;
  }
  if (packet.key || !group_.empty()) {
    group_.push_back(packet);
    groupBytes_ += packet.bytes->size();
  }
  if (packet.key) {
    if (!std::exchange(status_.online, true)) recent_.clear();
    failed_ = false;
    status_.reason.clear();
    status_.codec = packet.format->video.codec;
    status_.soundCodec = packet.format->sound.codec;
    status_.size = packet.format->video.size;
  }
  if (packet.sound) {
    status_.soundProblem.clear();
  } else {
    ++status_.frames;
    recent_.emplace_back(packet.arrivedNs, packet.bytes->size());
    while (packet.arrivedNs - recent_.front().first > kRateWindowNs) recent_.pop_front();
  }
  for (const Listener& listener : listeners_) listener.onPacket(packet);
}

void CameraFeed::tell(Report kind, const std::string& text) {
  if (kind == Report::Offline) return goOffline(text);
  const std::scoped_lock lock(mutex_);
  if (kind == Report::NoSound) status_.soundProblem = text;
}

void CameraFeed::goOffline(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  status_.outages += std::exchange(status_.online, false) ? 1 : 0;
  status_.reason = reason;
  failed_ = true;
  group_.clear();
  for (const Listener& listener : listeners_) {
    if (listener.onOutage) listener.onOutage(reason);
  }
}

CameraStatus CameraFeed::status() const {
  const std::scoped_lock lock(mutex_);
  CameraStatus status = status_;
  if (recent_.empty()) return status;
  const auto secondsSince = [](std::int64_t fromNs, std::int64_t toNs) {
    return static_cast<double>(toNs - fromNs) / kSecondNs;
  };
  status.frameAgeSeconds = secondsSince(recent_.back().first, steadyNowNs());
  const double seconds = secondsSince(recent_.front().first, recent_.back().first);
  if (!status.online || seconds < 1) return status;
  status.framesPerSecond = static_cast<double>(recent_.size() - 1) / seconds;
  for (const auto& [arrivedNs, bytes] : recent_)
    status.bitsPerSecond += 8.0 * static_cast<double>(bytes) / seconds;
  return status;
}

}  // namespace vidette

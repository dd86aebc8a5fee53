#include "gst/live/camera_tap.hpp"

#include "core/timeline.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"

namespace vidette {

CameraTap::CameraTap(const SharedCamera& camera, GstElement* pipeline, const Receiver::Hooks& hooks,
                     std::function<void(Medium, GstPad*)> onSource)
    : keyframeEveryNs_(camera.keyframeEveryNs),
      pipeline_(pipeline),
      hooks_(hooks),
      onSource_(std::move(onSource)) {
  subscription_ =
      camera.feed->subscribe({.onPacket =
                                  [this](const MediaPacket& packet) {
                                    over_ = over_ || !guarded(pipeline_, [&] { take(packet); });
                                  },
                              .onOutage =
                                  [this](const std::string& reason) {
                                    over_ = true;
                                    guarded(pipeline_, [&] { fail(reason); });
                                  }},
                             // As long as an attempt to connect can be in coming.
                             2 * kSecondNs);
}

void CameraTap::addSources(const StreamFormat& format) {
  const bool sound = keyframeEveryNs_ == 0 && !format.sound.codec.empty();
  for (const Medium medium : {Medium::Video, Medium::Sound}) {
    if ((medium == Medium::Sound && !sound) || !hooks_.announce(medium)) continue;
    GstElement* source = sources_.at(indexOf(medium)).emplace(pipeline_).element();
    onSource_(medium, padOf(source, "src").get());
    startElements({source});
  }
}

void CameraTap::take(const MediaPacket& packet) {
  if (!lastKeyNs_ && !packet.key) return;
  if (!lastKeyNs_) addSources(*packet.format);
  // Keyframes that are just the interval apart must not be missed for their jitter.
  const bool due = !lastKeyNs_ || std::abs(packet.utcNs - *lastKeyNs_) >= keyframeEveryNs_ * 9 / 10;
  if (keyframeEveryNs_ > 0 && !(packet.key && due)) return;
  if (packet.key) lastKeyNs_ = packet.utcNs;
  const Medium medium = packet.sound ? Medium::Sound : Medium::Video;
  std::optional<PacketSource>& source = sources_.at(indexOf(medium));
  if (!source) return;
  hooks_.onArrival(medium, packet.utcNs, packet.arrivedNs);
  source->push(packet);
}

}  // namespace vidette

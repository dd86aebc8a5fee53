#include "vidette/camera.hpp"

#include <algorithm>

#include "gst/support/initialize.hpp"
#include "job/live_settings.hpp"
#include "media/parts.hpp"
#include "recording/packet_queue.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

Camera::Camera(std::string id, const std::string& location, double timeoutSeconds)
    : Camera(Source{.location = location, .id = std::move(id), .timeoutSeconds = timeoutSeconds}) {}

Camera::Camera(const Source& source) : id_(source.id) {
  const std::string& location = source.location;
  constexpr std::size_t kMaxIdBytes = 200;
  if (id_.empty() || id_.size() > kMaxIdBytes || validUtf8(id_) != id_ ||
      std::ranges::any_of(id_, [](unsigned char letter) { return letter < ' '; }))
    fail<UsageError>("a camera's id must be one line of text, of 1 to ", kMaxIdBytes, " bytes");
  const std::optional<LiveLocation> live = LiveLocation::of(location);
  if (!live || live->kind == LiveLocation::Kind::Microphone)
    fail<UsageError>("the camera '", id_, "' is at ", excerpt(withoutSecrets(location)),
                     "; expected a URL, /dev/videoN or a GStreamer fragment");
  initializeGStreamer();
  feed_ = std::make_shared<CameraFeed>(*live, LiveSettings::of(source));
}

CameraStatus Camera::status() const {
  return feed_->status();
}

std::shared_ptr<CameraFeed> feedOf(const Camera& camera) {
  return camera.feed_;
}

/// Makes fragments of one track of a live stream.
class LiveTrack {
 public:
  explicit LiveTrack(std::vector<std::string> codecs) : codecs_(std::move(codecs)) {}

  void put(const MediaPacket& packet) {
    const bool jumps =
        (packet.key || packet.sound) && std::abs(packet.utcNs - lastNs_) > 2 * kSecondNs;
    lastNs_ = packet.utcNs;
    if (std::exchange(format_, packet.format) != packet.format || jumps) restart(packet);
    for (const MediaPacket& frame : converter_ ? converter_->convert(packet) : std::vector{packet})
      write(frame);
  }

  std::vector<Fragment> take() {
    flush();
    return std::exchange(fragments_, {});
  }

 private:
  void restart(const MediaPacket& packet) {
    constexpr int kLongestConvertedSide = 1280;
    flush();
    muxer_.reset();
    const TrackFormat& track = packet.track();
    if (fitsMp4(track.codec) && std::ranges::count(codecs_, track.codec) > 0) {
      converter_.reset();
    } else if (packet.sound) {
      converter_ = libavPart().makeSoundConverter(track.rate, track.channels);
    } else {
      converter_ = libavPart().makeVideoConverter(kLongestConvertedSide);
    }
  }

  void write(const MediaPacket& frame) {
    if (!muxer_) {
      next_ = {.header = true,
               .codec = frame.track().codec,
               .originNs = frame.utcNs - (frame.sound ? 0 : kDecodeLeadNs),
               .sound = frame.sound};
      StreamFormat format;
      (frame.sound ? format.sound : format.video) = frame.track();
      muxer_ =
          libavPart().makeMuxer({.container = Container::FragmentedMp4,
                                 .format = format,
                                 .originNs = next_.originNs,
                                 .write = [this](std::int64_t /*offset*/, std::string_view bytes) {
                                   next_.bytes += bytes;
                                 }});
    }
    muxer_->write(frame);
  }

  void flush() {
    if (muxer_) muxer_->flush();
    if (next_.bytes.empty()) return;
    fragments_.push_back(std::exchange(
        next_, {.codec = next_.codec, .originNs = next_.originNs, .sound = next_.sound}));
  }

  std::vector<std::string> codecs_;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t lastNs_ = 0;
  Fragment next_;
  std::vector<Fragment> fragments_;
  std::unique_ptr<Converter> converter_;
  std::unique_ptr<Muxer> muxer_;
};

class LiveView::Impl {
 public:
  Impl(const Camera& camera, std::vector<std::string> codecs, bool sound)
      : queue_(camera, std::size_t{12} << 20, 30 * kSecondNs), video_(std::move(codecs)) {
    if (sound) sound_.emplace(std::vector<std::string>{"aac"});
  }

  std::vector<Fragment> take() {
    const PacketQueue::Batch batch = queue_.take();
    for (const MediaPacket& packet : batch.packets) {
      if (!packet.sound) video_.put(packet);
      if (packet.sound && sound_) sound_->put(packet);
    }
    std::vector<Fragment> fragments = video_.take();
    if (sound_) std::ranges::move(sound_->take(), std::back_inserter(fragments));
    return fragments;
  }

 private:
  PacketQueue queue_;
  LiveTrack video_;
  std::optional<LiveTrack> sound_;
};

LiveView::LiveView(const Camera& camera, std::vector<std::string> codecs)
    : LiveView(camera, std::move(codecs), false) {}

LiveView::LiveView(const Camera& camera, std::vector<std::string> codecs, bool sound)
    : impl_(std::make_unique<Impl>(camera, std::move(codecs), sound)) {}

LiveView::~LiveView() = default;

std::vector<Fragment> LiveView::take() {
  return impl_->take();
}

}  // namespace vidette

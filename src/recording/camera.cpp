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

class LiveView::Impl {
 public:
  Impl(const Camera& camera, std::vector<std::string> codecs)
      : codecs_(std::move(codecs)), queue_(camera, std::size_t{12} << 20, 30 * kSecondNs) {}

  std::vector<Fragment> take() {
    constexpr int kLongestConvertedSide = 1280;
    const PacketQueue::Batch batch = queue_.take();
    for (const MediaPacket& packet : batch.packets) {
      if (packet.sound) continue;
      const bool jumps = packet.key && std::abs(packet.utcNs - lastNs_) > 2 * kSecondNs;
      lastNs_ = packet.utcNs;
      if (std::exchange(format_, packet.format) != packet.format || jumps) {
        flush();
        muxer_.reset();
        const std::string& codec = format_->video.codec;
        const bool plays = fitsMp4(codec) && std::ranges::count(codecs_, codec) > 0;
        converter_ = plays ? nullptr : libavPart().makeVideoConverter(kLongestConvertedSide);
      }
      for (const MediaPacket& frame :
           converter_ ? converter_->convert(packet) : std::vector{packet})
        write(frame);
    }
    flush();
    return std::exchange(fragments_, {});
  }

 private:
  void write(const MediaPacket& frame) {
    if (!muxer_) {
      next_ = {
          .header = true, .codec = frame.track().codec, .originNs = frame.utcNs - kDecodeLeadNs};
      muxer_ =
          libavPart().makeMuxer({.container = Container::FragmentedMp4,
                                 .format = {frame.track()},
                                 .originNs = next_.originNs,
                                 .write = [this](std::int64_t /*offset*/, std::string_view bytes) {
                                   next_.bytes += bytes;
                                 }});
    }
    muxer_->write(frame);
  }

  void flush() {
    if (muxer_) muxer_->flush();
    if (!next_.bytes.empty())
      fragments_.push_back(
          std::exchange(next_, {.codec = next_.codec, .originNs = next_.originNs}));
  }

  std::vector<std::string> codecs_;
  PacketQueue queue_;
  std::shared_ptr<const StreamFormat> format_;
  std::int64_t lastNs_ = 0;
  Fragment next_;
  std::vector<Fragment> fragments_;
  std::unique_ptr<Converter> converter_;
  std::unique_ptr<Muxer> muxer_;
};

LiveView::LiveView(const Camera& camera, std::vector<std::string> codecs)
    : impl_(std::make_unique<Impl>(camera, std::move(codecs))) {}

LiveView::~LiveView() = default;

std::vector<Fragment> LiveView::take() {
  return impl_->take();
}

}  // namespace vidette

#include <fcntl.h>

#include <algorithm>

#include "core/rect.hpp"
#include "media/parts.hpp"
#include "recording/footage.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "vidette/recording.hpp"

namespace vidette {
namespace {

/// Writes packets into one file, converting the tracks that it cannot hold as they are.
class ClipWriter {
 public:
  ClipWriter(const std::filesystem::path& path, Container container, const MediaPacket& first,
             bool convertsVideo)
      : file_(path, O_WRONLY | O_CREAT | O_TRUNC),
        given_(*first.format),
        setup_{.container = container,
               .format = given_,
               .originNs = first.utcNs,
               .write = std::bind_front(&OpenFile::write, &file_)} {
    if (convertsVideo) {
      video_ = libavPart().makeVideoConverter(kMaxPictureSide);
      setup_.format.video = {};
    }
    if (container == Container::Mp4 && !given_.sound.codec.empty() &&
        !fitsMp4(given_.sound.codec)) {
      sound_ = libavPart().makeSoundConverter();
      setup_.format.sound = {};
    }
  }

  /// False for video that differs from the first, unless all is converted.
  bool write(const MediaPacket& packet) {
    if (packet.sound && packet.track() != given_.sound) return true;
    if (!packet.sound && !video_ && packet.track() != given_.video) return false;
    Converter* converter = (packet.sound ? sound_ : video_).get();
    take(converter != nullptr ? converter->convert(packet) : std::vector{packet}, false);
    return true;
  }

  void finish() {
    if (sound_) take(sound_->finish(), false);
    take(video_ ? video_->finish() : std::vector<MediaPacket>{}, true);
    if (!muxer_) fail("the recording has no frame that can be decoded");
    muxer_->finish();
  }

 private:
  /// A converter tells its format only with its first packet, and the file starts with all.
  void take(const std::vector<MediaPacket>& packets, bool last) {
    constexpr std::size_t kMaxWaiting = 1000;
    StreamFormat& format = setup_.format;
    for (const MediaPacket& packet : packets) {
      (packet.sound ? format.sound : format.video) = packet.track();
      waiting_.push_back(packet);
    }
    if (!muxer_) {
      const bool awaitsSound =
          sound_ && format.sound.codec.empty() && !last && waiting_.size() < kMaxWaiting;
      if (format.video.codec.empty() || awaitsSound) return;
      muxer_ = libavPart().makeMuxer(setup_);
    }
    for (const MediaPacket& packet : waiting_) muxer_->write(packet);
    waiting_.clear();
  }

  OpenFile file_;
  StreamFormat given_;
  MuxerSetup setup_;
  std::unique_ptr<Converter> video_;
  std::unique_ptr<Converter> sound_;
  std::vector<MediaPacket> waiting_;
  std::unique_ptr<Muxer> muxer_;
};

Container containerOf(const std::filesystem::path& path) {
  const std::string ending = lowercase(path.extension().native());
  if (ending != ".mp4" && ending != ".mkv")
    fail<UsageError>("cannot write a clip to ", path.string(),
                     "; expected a name that ends in .mp4 or .mkv");
  return ending == ".mp4" ? Container::Mp4 : Container::Matroska;
}

}  // namespace

std::optional<TimeSpan> exportClip(const Catalog& catalog, const std::string& camera, TimeSpan span,
                                   const std::string& path, const ClipOptions& options) {
  const Container container = containerOf(path);
  std::error_code absent;
  for (const Segment& segment : catalog.segments(camera, span)) {
    if (std::filesystem::equivalent(segment.path, path, absent))
      fail<UsageError>("the clip would overwrite the recording ", path);
  }
  for (bool mixed = false;; mixed = true) {
    Footage footage(catalog, camera, span);
    std::optional<MediaPacket> packet = footage.next();
    if (!packet) return std::nullopt;
    const std::int64_t startNs = packet->utcNs;
    const std::string codec = packet->track().codec;
    const bool fits = (container == Container::Matroska || fitsMp4(codec)) &&
                      (options.codecs.empty() || std::ranges::count(options.codecs, codec) > 0);
    PartialFile file(path);
    ClipWriter writer(file.path(), container, *packet, mixed || !fits);
    while (packet && writer.write(*packet)) packet = footage.next();
    if (packet) continue;
    writer.finish();
    file.commit();
    return TimeSpan{startNs, footage.endNs()};
  }
}

}  // namespace vidette

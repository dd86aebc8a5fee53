#include "media/clip_writer.hpp"

#include <algorithm>
#include <utility>

#include "core/rect.hpp"
#include "core/timeline.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"

namespace vidette {

ClipWriter::ClipWriter(MuxerSetup setup, const std::vector<StreamFormat>& formats,
                       const ClipOptions& options)
    : setup_(std::move(setup)) {
  StreamFormat& format = setup_.format = formats.at(0);
  const auto differs = [&](TrackFormat StreamFormat::* track) {
    return std::ranges::any_of(
        formats, [&](const StreamFormat& own) { return own.*track != format.*track; });
  };
  const auto fits = [&](const std::string& codec) {
    return setup_.container == Container::Matroska || codec.empty() || fitsMp4(codec);
  };
  if (differs(&StreamFormat::video) || !fits(format.video.codec) ||
      (!options.codecs.empty() && std::ranges::count(options.codecs, format.video.codec) == 0)) {
    video_ = libavPart().makeVideoConverter(kMaxPictureSide);
    format.video = {};
  }
  if (differs(&StreamFormat::sound) || !fits(format.sound.codec)) {
    int rate = 0;
    int channels = 0;
    for (const StreamFormat& own : formats) {
      rate = std::max(rate, own.sound.rate);
      channels = std::max(channels, own.sound.channels);
    }
    sound_ = libavPart().makeSoundConverter(rate, channels);
    format.sound = {};
  }
}

void ClipWriter::write(MediaPacket packet) {
  if (!latestNs_) {
    latestNs_ = setup_.originNs = packet.utcNs;
  } else if (packet.key && packet.utcNs + shiftNs_ <= *latestNs_) {
    constexpr std::int64_t kFrameNs = 40 * kMillisecondNs;  // The clock was set back here.
    shiftNs_ = *latestNs_ + kFrameNs - packet.utcNs;
  }
  packet.utcNs += shiftNs_;
  if (!packet.sound) latestNs_ = std::max(*latestNs_, packet.utcNs);
  if (sound_ && packet.format->sound.codec.empty()) {
    writeSilenceUntil(*latestNs_);
  } else {
    silentUntilNs_.reset();
  }
  Converter* converter = (packet.sound ? sound_ : video_).get();
  take(converter != nullptr ? converter->convert(packet) : std::vector{packet}, false);
}

// Many players would close a gap in the sound, and so play the rest too early.
void ClipWriter::writeSilenceUntil(std::int64_t timeNs) {
  constexpr int kRate = 8000;
  static const auto kFormat = std::make_shared<const StreamFormat>(
      StreamFormat{.sound = {.codec = "pcm_s16le", .rate = kRate, .channels = 1}});
  const std::int64_t fromNs = std::exchange(silentUntilNs_, timeNs).value_or(timeNs);
  if (fromNs == timeNs || timeNs - fromNs > Timeline::kJumpNs) return;
  const auto zeros = std::make_shared<std::string>(2 * ((timeNs - fromNs) * kRate / kSecondNs), 0);
  take(sound_->convert({kFormat, zeros, true, false, fromNs}), false);
}

void ClipWriter::finish() {
  if (sound_) take(sound_->finish(), false);
  take(video_ ? video_->finish() : std::vector<MediaPacket>{}, true);
  if (!muxer_) fail("the recording has no frame that can be decoded");
  muxer_->finish();
}

// A converter tells its format only with its first packet, and the file starts with all.
void ClipWriter::take(const std::vector<MediaPacket>& packets, bool last) {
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

}  // namespace vidette

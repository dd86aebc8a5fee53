#include "media/ffmpeg/still_skipper.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/timeline.hpp"

namespace vidette::libav {
namespace {

/// A scene is still once nothing has changed for this long.
constexpr std::int64_t kQuietNs = kSecondNs;

bool isKey(const AVPacket& packet) {
  return (packet.flags & AV_PKT_FLAG_KEY) != 0;
}

std::int64_t statedTimeOf(const AVPacket& packet) {
  return packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
}

bool isShownBefore(const AVPacket& packet, const AVPacket& keyframe, const TrackDecoder& decoder) {
  if (packet.pts == AV_NOPTS_VALUE) return false;
  // Where only B-frames have times, they are the ones that are shown as soon as they are decoded.
  return keyframe.pts != AV_NOPTS_VALUE
             ? packet.pts < keyframe.pts
             : packet.pts == packet.dts && decoder.context().has_b_frames > 0;
}

}  // namespace

StillSkipper::StillSkipper(TrackDecoder& decoder, std::unique_ptr<SceneWatch> watch,
                           std::int64_t longestWaitNs)
    : decoder_(decoder), watch_(std::move(watch)), longestWaitNs_(longestWaitNs) {}

void StillSkipper::send(Packet packet, std::int64_t timeNs) {
  if (!packet) {
    ending_ = true;
    return wake();  // No keyframe will vouch for the rest.
  }
  constexpr std::int64_t kMostBytes = 64 << 20;
  constexpr std::size_t kMostPackets = 8192;
  const auto isFull = [&] {
    return keptBytes_ > kMostBytes || kept_.size() > kMostPackets ||
           timeNs - kept_.front().timeNs > longestWaitNs_;
  };
  if (!asleep_ && !kept_.empty() && isFull()) {
    startsAtKeyframe_ = false;
    dropBefore(fed_ / 2);  // The later ones may still be in the decoder.
  }
  packet->opaque = std::bit_cast<void*>(firstNumber_ + kept_.size());
  keptBytes_ += packet->size;
  const AVPacket& newest = *kept_.emplace_back(std::move(packet), timeNs).packet;
  sizes_.add(newest.size, isKey(newest));
  if (!asleep_) return;
  // With a new header, the decoder could not go back to the packets before it.
  const bool newHeader = av_packet_get_side_data(&newest, AV_PKT_DATA_NEW_EXTRADATA, nullptr);
  if (isKey(newest) && !newHeader) return lookAtNewest();
  if (newHeader || sizes_.haveGrown() || isFull()) wake();
}

void StillSkipper::lookAtNewest() {
  Frame frame = decodeAlone(*kept_.back().packet);
  if (!frame || frame->pict_type != AV_PICTURE_TYPE_I || !watch_->isUnchanged(pictureOf(*frame)))
    return wake();
  sizes_.learn();
  giveStillStretch(std::move(frame));
}

Frame StillSkipper::decodeAlone(const AVPacket& packet) {
  flushed_ = true;
  decoder_.flush();
  return decoder_.decodeAlone(packet);
}

void StillSkipper::giveStillStretch(Frame keyframe) {
  const auto give = [&](Kept& kept) {
    Frame frame(av_frame_clone(keyframe.get()));
    frame->pts = kept.packet->pts;
    frame->best_effort_timestamp = statedTimeOf(*kept.packet);
    ready_.push_back({.frame = std::move(frame),
                      .undecodedBefore = std::exchange(undecoded_, 0),
                      .afterStill = true});
    givenNs_ = kept.timeNs;
  };
  // So long a gap would pass for a break in the stream, and end the tracks. The picture is
  // repeated.
  constexpr std::int64_t kLongestGapNs = Timeline::kJumpNs / 2;
  for (Kept& kept : kept_) {
    if (std::exchange(kept.given, true)) continue;
    const bool bridges =
        kept.timeNs - givenNs_ > kLongestGapNs && kept_.back().timeNs - kept.timeNs > kSecondNs;
    if (bridges || &kept == &kept_.back()) {
      give(kept);
    } else {
      ++undecoded_;
    }
  }
  dropBefore(kept_.size() - 1);
}

void StillSkipper::wake() {
  if (!std::exchange(asleep_, false)) return;
  falseAlarm_ = true;
  awakeUntilNs_ = kept_.back().timeNs + kQuietNs / 2;
  if (!std::exchange(flushed_, false)) return;
  fed_ = 0;
  for (Kept& kept : kept_) kept.repeat = kept.given;
}

Decoded StillSkipper::receive() {
  if (!ready_.empty()) {
    Decoded decoded = std::move(ready_.front());
    ready_.pop_front();
    return decoded;
  }
  while (!asleep_) {
    if (Frame frame = decoder_.receive()) {
      if (!follow(*frame)) continue;
      return {.frame = std::move(frame), .undecodedBefore = std::exchange(undecoded_, 0)};
    }
    if (fed_ < kept_.size()) {
      feedNext();
    } else if (std::exchange(ending_, false)) {
      decoder_.send(nullptr);
    } else if (!decoder_.ended() && maySleep()) {
      // After motion, an encoder spends more for a while, which says nothing of a still scene.
      falseAlarm_ || !sizes_.hasLearnt() ? sizes_.learn() : sizes_.forget();
      asleep_ = true;
    } else {
      break;
    }
  }
  return {};
}

void StillSkipper::feedNext() {
  const bool followsKeyframe = fed_ > 0 && kept_.front().repeat && (fed_ == 1 || leading_);
  Kept& next = kept_[fed_++];
  leading_ = followsKeyframe && isShownBefore(*next.packet, *kept_.front().packet, decoder_);
  // It needs a picture from before the keyframe, which was never decoded.
  if (leading_) {
    if (!std::exchange(next.given, true)) ++undecoded_;
    return;
  }
  decoder_.send(next.packet.get());
}

bool StillSkipper::follow(const AVFrame& frame) {
  const std::size_t index = std::bit_cast<std::size_t>(frame.opaque) - firstNumber_;
  if (index < kept_.size()) {
    Kept& kept = kept_[index];
    if (kept.repeat) return false;
    kept.given = true;
    givenNs_ = std::max(givenNs_, kept.timeNs);
    if (isKey(*kept.packet)) {
      startsAtKeyframe_ = frame.pict_type == AV_PICTURE_TYPE_I;
      dropBefore(index);
    }
  }
  if (watch_->hasChanged(pictureOf(frame), givenNs_)) {
    awakeUntilNs_ = std::max(awakeUntilNs_, givenNs_ + kQuietNs);
    falseAlarm_ = false;
    sizes_.forget();
  }
  return true;
}

void StillSkipper::dropBefore(std::size_t index) {
  for (std::size_t i = 0; i < index; ++i) {
    keptBytes_ -= kept_.front().packet->size;
    kept_.pop_front();
  }
  firstNumber_ += index;
  fed_ -= std::min(fed_, index);
}

bool StillSkipper::maySleep() const {
  return startsAtKeyframe_ && givenNs_ >= awakeUntilNs_ &&
         std::none_of(kept_.begin() + 1, kept_.end(),
                      [](const Kept& kept) { return isKey(*kept.packet); });
}

DecodedPicture StillSkipper::pictureOf(const AVFrame& frame) {
  return converter_.convert({Frame(av_frame_clone(&frame))}, [](const std::string& /*later*/) {});
}

}  // namespace vidette::libav

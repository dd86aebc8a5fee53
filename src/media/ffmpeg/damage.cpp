#include "media/ffmpeg/damage.hpp"

#include <algorithm>
#include <iomanip>

#include "util/fail.hpp"

namespace vidette {
namespace {

/// A sign of damage in a packet shows in the frames at most this much later.
constexpr std::uint64_t kDecoderDelay = 32;

std::string inSeconds(std::int64_t ns) {
  return concat(std::fixed, std::setprecision(ns > 0 && ns < 100'000'000 ? 2 : 1),
                static_cast<double>(ns) / 1e9, " s");
}

}  // namespace

void Damage::expect(std::int64_t timeNs) {
  if (!nextNs_) nextNs_ = timeNs;
}

void Damage::suspect() {
  waryUntilFrame_ = frames_ + kDecoderDelay;
}

void Damage::lose(std::uint64_t frames) {
  if (!firstSignNs_) {
    firstSignNs_ = nextNs_.value_or(0);
    framesAtFirstSign_ = frames_;
  }
  known_ += frames;
  suspect();
}

void Damage::addFrame(std::int64_t timeNs, std::int64_t durationNs, bool flawed, unsigned omitted) {
  const std::int64_t gap = (timeNs - nextNs_.value_or(timeNs) + frameNs_ / 4) / frameNs_ - omitted;
  if (gap > 0 && (frames_ == 0 || frames_ < waryUntilFrame_ || flawed)) {
    inGaps_ += gap;
    lose(0);
  }
  if (flawed) {
    ++flawed_;
    lose(0);
  }
  nextNs_ = timeNs + durationNs;
  ++frames_;
}

std::uint64_t Damage::lostFrames() const {
  return std::max(known_, inGaps_) + (missingNs_ + frameNs_ / 2) / frameNs_;
}

std::string Damage::where() const {
  constexpr std::uint64_t kLastFrames = 8;
  if (missingNs_ > 0 && (!firstSignNs_ || frames_ - framesAtFirstSign_ <= kLastFrames))
    return "cut short or damaged at " + inSeconds(nextNs_.value_or(0));
  return "damaged near " + inSeconds(std::max<std::int64_t>(firstSignNs_.value_or(0), 0));
}

std::string Damage::describeVideo() const {
  const std::uint64_t lost = lostFrames();
  if (lost + flawed_ == 0) return "";
  std::string text = "it is " + where() + ": ";
  if (lost > 0) {
    text += concat(lost == 1 ? "" : "about ", lost, lost == 1 ? " frame (" : " frames (",
                   inSeconds(lostNs()), lost == 1 ? ") is lost" : ") are lost");
  }
  if (flawed_ > 0)
    text += concat(lost > 0 ? ", and " : "", flawed_,
                   flawed_ == 1 ? " frame has errors" : " frames have errors");
  return text;
}

std::string Damage::describeSound() const {
  constexpr std::int64_t kAudibleNs = 100'000'000;  // Many healthy files start with a bad packet.
  if (lostNs() < kAudibleNs) return "";
  return concat("its sound is ", where(), ": about ", inSeconds(lostNs()), " are lost");
}

}  // namespace vidette

#include "media/ffmpeg/decode_skipper.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace vidette::libav {
namespace {

/// The first two bytes of each NAL unit.
std::vector<std::array<std::uint8_t, 2>> headersIn(std::span<const std::uint8_t> bytes,
                                                   bool startCodes) {
  constexpr std::array<std::uint8_t, 3> kStartCode{0, 0, 1};
  std::vector<std::array<std::uint8_t, 2>> headers;
  while (bytes.size() > 4) {
    const std::size_t start =
        startCodes ? std::ranges::search(bytes, kStartCode).end() - bytes.begin() : 4;
    if (start + 2 > bytes.size()) break;
    headers.push_back({bytes[start], bytes[start + 1]});
    bytes = bytes.subspan(std::min(start + (startCodes ? 0 : AV_RB32(bytes.data())), bytes.size()));
  }
  return headers;
}

}  // namespace

DecodeSkipper::DecodeSkipper(const AVCodecParameters& parameters, unsigned interval,
                             double frameTicks)
    : interval_(interval),
      h265_(parameters.codec_id == AV_CODEC_ID_HEVC),
      startCodes_(parameters.extradata_size == 0 || parameters.extradata[0] != 1) {
  const int lengthsAt = h265_ ? 21 : 4;
  const bool longLengths =
      parameters.extradata_size > lengthsAt && (parameters.extradata[lengthsAt] & 3) == 3;
  if (interval > 1 && (h265_ || parameters.codec_id == AV_CODEC_ID_H264) &&
      (startCodes_ || longLengths))
    frameTicks_ = frameTicks;
}

bool DecodeSkipper::skips(const AVPacket& packet) {
  // What an edit list leaves out is no frame of the video.
  if (frameTicks_ == 0 || packet.pts == AV_NOPTS_VALUE || (packet.flags & AV_PKT_FLAG_DISCARD) != 0)
    return false;
  const auto first = static_cast<double>(firstPts_.emplace(firstPts_.value_or(packet.pts)));
  const double number = std::round((static_cast<double>(packet.pts) - first) / frameTicks_);
  if (!isDisposable(packet) || number < 0 || std::fmod(number, interval_) == 0) return false;
  skipped_.insert(packet.pts);
  return true;
}

bool DecodeSkipper::isDisposable(const AVPacket& packet) {
  const auto headers = headersIn({packet.data, static_cast<std::size_t>(packet.size)}, startCodes_);
  bool disposable = !headers.empty();
  for (const auto [first, second] : headers) {
    if (!h265_) {
      disposable =
          disposable && (first & 0x60) == 0;  // nal_ref_idc, which parameter sets have too.
      continue;
    }
    // Slices of even types up to 14 serve no frame of their own layer, but may serve higher ones.
    constexpr int kLastDisposable = 14;
    constexpr int kFirstAside = 35;  // Delimiters and SEI.
    const int type = (first >> 1) & 0x3F;
    topLayer_ = std::max(topLayer_, second & 7);
    disposable = disposable && (type >= kFirstAside || (type <= kLastDisposable && type % 2 == 0 &&
                                                        (second & 7) == topLayer_));
  }
  return disposable;
}

unsigned DecodeSkipper::takeSkippedBefore(std::int64_t pts) {
  const auto end = skipped_.lower_bound(pts);
  const auto count = static_cast<unsigned>(std::distance(skipped_.begin(), end));
  skipped_.erase(skipped_.begin(), end);
  return count;
}

}  // namespace vidette::libav

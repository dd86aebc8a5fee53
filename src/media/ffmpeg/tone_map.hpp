#pragma once

#include <vector>

#include "media/ffmpeg/frames.hpp"

namespace vidette::libav {

/// Turns PQ or HLG into standard dynamic range with BT.709's primaries. Colours up to 60% of
/// reference white (203 cd/m², ITU-R BT.2408) are kept, and brighter ones are compressed.
/// FFmpeg's scaler can do this too, but takes seconds to start for each file.
class ToneMap {
 public:
  static bool isNeededFor(const AVFrame& frame);

  explicit ToneMap(AVColorTransferCharacteristic transfer);

  AVColorTransferCharacteristic transfer() const { return transfer_; }
  /// From 48-bit RGB to 24-bit RGB.
  Frame apply(const AVFrame& frame) const;

 private:
  AVColorTransferCharacteristic transfer_;
  std::vector<float> light_;          ///< By signal.
  std::vector<float> gain_;           ///< For HLG, by the scene's luminance.
  std::vector<std::uint8_t> signal_;  ///< By light, from 0 to 1.
};

}  // namespace vidette::libav

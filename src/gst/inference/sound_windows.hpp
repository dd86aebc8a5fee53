#pragma once

#include <gst/audio/audio.h>

#include <optional>
#include <vector>

#include "core/sound_spec.hpp"
#include "util/owned.hpp"

namespace vidette {

struct SoundWindow {
  std::vector<float> samples{};
  std::int64_t startNs = 0;
  std::int64_t durationNs = 0;
  bool last = false;  ///< Before the end, or a break in time.
};

/// Cuts sound of any format into overlapping mono windows at a model's rate.
class SoundWindows {
 public:
  explicit SoundWindows(const SoundSpec& spec) : spec_(spec) {}

  /// The windows that a buffer completes. The format may change only after finish().
  std::vector<SoundWindow> take(GstBuffer* buffer, const GstAudioInfo& info,
                                std::optional<std::int64_t> timeNs);
  /// The rest. The last one may be short.
  std::vector<SoundWindow> finish();

 private:
  void begin(const GstAudioInfo& info, std::int64_t timeNs);
  void append(float* mono, std::size_t count);
  void cut(std::vector<SoundWindow>& windows, bool ending);

  SoundSpec spec_;
  int rate_ = 0;  ///< Of the stream. 0 between runs.
  Owned<GstAudioConverter, gst_audio_converter_free> toFloats_;
  Owned<GstAudioResampler, gst_audio_resampler_free> resampler_;
  std::int64_t startNs_ = 0;    ///< Of this unbroken run.
  std::uint64_t received_ = 0;  ///< In this run, at the stream's rate.
  std::uint64_t dropped_ = 0;   ///< In this run before `pending_`, at the model's rate.
  std::vector<float> pending_;
};

}  // namespace vidette

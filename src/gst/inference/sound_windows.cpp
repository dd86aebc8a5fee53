#include "gst/inference/sound_windows.hpp"

#include <numeric>

#include "util/fail.hpp"

namespace vidette {
namespace {

/// Containers round their times, and clocks drift. More than this is a break.
constexpr std::int64_t kToleranceNs = 100 * GST_MSECOND;

std::int64_t nanoseconds(std::uint64_t samples, int rate) {
  return static_cast<std::int64_t>(gst_util_uint64_scale_int_round(samples, GST_SECOND, rate));
}

}  // namespace

void SoundWindows::begin(const GstAudioInfo& info, std::int64_t timeNs) {
  constexpr int kLeastRate = 1000;
  constexpr int kMostRate = 768'000;
  if (info.rate < kLeastRate || info.rate > kMostRate)
    fail("the sound has ", info.rate, " samples a second; expected ", kLeastRate, " to ",
         kMostRate);
  GstAudioInfo from = info;
  GstAudioInfo to = info;
  to.finfo = gst_audio_format_get_info(GST_AUDIO_FORMAT_F32);
  to.bpf = info.channels * static_cast<int>(sizeof(float));
  toFloats_.reset(gst_audio_converter_new(GST_AUDIO_CONVERTER_FLAG_NONE, &from, &to, nullptr));
  if (!toFloats_)
    fail("cannot convert sound of ", info.channels, " channels of ", info.finfo->name);
  resampler_.reset();
  if (info.rate != spec_.rate) {
    const Owned<GstStructure, gst_structure_free> options(gst_structure_new_empty("options"));
    constexpr int kQuality = 8;
    gst_audio_resampler_options_set_quality(GST_AUDIO_RESAMPLER_METHOD_KAISER, kQuality, info.rate,
                                            spec_.rate, options.get());
    resampler_.reset(gst_audio_resampler_new(GST_AUDIO_RESAMPLER_METHOD_KAISER,
                                             GST_AUDIO_RESAMPLER_FLAG_NONE, GST_AUDIO_FORMAT_F32, 1,
                                             info.rate, spec_.rate, options.get()));
  }
  rate_ = info.rate;
  startNs_ = timeNs;
  received_ = dropped_ = 0;
}

void SoundWindows::append(float* mono, std::size_t count) {
  if (!resampler_) {
    pending_.insert(pending_.end(), mono, mono + count);
    return;
  }
  const std::size_t made = gst_audio_resampler_get_out_frames(resampler_.get(), count);
  pending_.resize(pending_.size() + made);
  void* in = mono;
  void* out = pending_.data() + pending_.size() - made;
  gst_audio_resampler_resample(resampler_.get(), &in, count, &out, made);
}

std::vector<SoundWindow> SoundWindows::take(GstBuffer* buffer, const GstAudioInfo& info,
                                            std::optional<std::int64_t> timeNs) {
  std::vector<SoundWindow> windows;
  const std::int64_t expected = startNs_ + (rate_ > 0 ? nanoseconds(received_, rate_) : 0);
  if (rate_ > 0 && timeNs && std::abs(*timeNs - expected) > kToleranceNs) windows = finish();
  if (rate_ == 0) begin(info, timeNs.value_or(expected));

  const std::size_t frames = gst_buffer_get_size(buffer) / info.bpf;
  if (frames == 0) return windows;
  std::vector<std::byte> bytes(frames * info.bpf);
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  const auto channels = static_cast<std::size_t>(info.channels);
  std::vector<float> samples(frames * channels);
  void* in = bytes.data();
  void* out = samples.data();
  gst_audio_converter_samples(toFloats_.get(), GST_AUDIO_CONVERTER_FLAG_NONE, &in, frames, &out,
                              frames);
  for (std::size_t i = 0; i < frames; ++i) {
    const float* first = &samples[i * channels];
    samples[i] = std::accumulate(first, first + channels, 0.0F) / static_cast<float>(channels);
  }
  append(samples.data(), frames);
  received_ += frames;
  cut(windows, false);
  return windows;
}

std::vector<SoundWindow> SoundWindows::finish() {
  std::vector<SoundWindow> windows;
  if (rate_ == 0) return windows;
  if (resampler_) {
    // Silence pushes out what the filter still holds.
    std::vector<float> silence(2 * gst_audio_resampler_get_max_latency(resampler_.get()) + 1);
    const std::size_t held = pending_.size();
    append(silence.data(), silence.size());
    pending_.resize(std::max<std::size_t>(
        held, gst_util_uint64_scale_int_round(received_, spec_.rate, rate_) - dropped_));
  }
  cut(windows, true);
  startNs_ += nanoseconds(received_, rate_);
  rate_ = 0;
  return windows;
}

// A window is cut only once there is sound after it, so the last one is known to be the last.
void SoundWindows::cut(std::vector<SoundWindow>& windows, bool ending) {
  const auto length = static_cast<std::size_t>(spec_.window);
  std::size_t start = 0;
  while (start < pending_.size() && (ending || pending_.size() - start > length)) {
    const bool last = pending_.size() - start <= length;
    const std::size_t count = last ? pending_.size() - start : length;
    windows.push_back({{&pending_[start], &pending_[start] + count},
                       startNs_ + nanoseconds(dropped_ + start, spec_.rate),
                       nanoseconds(count, spec_.rate),
                       last});
    start = last ? pending_.size() : start + spec_.hop();
  }
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(start));
  dropped_ += start;
}

}  // namespace vidette

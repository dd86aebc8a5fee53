#include "preprocess/sound_features.hpp"

#include <gst/fft/gstfftf32.h>  // KISS FFT, which needs nothing else of GStreamer.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace vidette {
namespace {

using Filters = MelSpec::Filters;

// Slaney's scale, which librosa uses, is linear below 1 kHz.
constexpr double kKneeHz = 1000;
constexpr double kKneeMel = 15;
constexpr double kSlaneyStep = 0.06875177742094912;  // ln(6.4) / 27

double toMel(double hz, Filters filters) {
  if (filters != Filters::Librosa) return 1127 * std::log1p(hz / 700);
  return hz < kKneeHz ? hz * kKneeMel / kKneeHz : kKneeMel + std::log(hz / kKneeHz) / kSlaneyStep;
}

double toHz(double mel, Filters filters) {
  if (filters != Filters::Librosa) return 700 * std::expm1(mel / 1127);
  return mel < kKneeMel ? mel * kKneeHz / kKneeMel
                        : kKneeHz * std::exp((mel - kKneeMel) * kSlaneyStep);
}

void standardize(std::vector<float>& samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double variance = 0;
  for (const float sample : samples) variance += (sample - mean) * (sample - mean) / count;
  const double deviation = std::sqrt(variance + 1e-7);
  for (float& sample : samples) sample = static_cast<float>((sample - mean) / deviation);
}

}  // namespace

SoundFeatures::SoundFeatures(const SoundSpec& spec) : spec_(spec) {
  if (!spec.mel) return;
  fft_ = {gst_fft_f32_new(spec.mel->fft, FALSE), gst_fft_f32_free};
  bands_ = bandsFor(*spec.mel, spec.rate);
  for (int i = 0; i < spec.mel->frame; ++i)
    hann_.push_back(
        static_cast<float>(0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / spec.mel->frame)));
}

std::vector<SoundFeatures::Band> SoundFeatures::bandsFor(const MelSpec& mel, int rate) {
  // TensorFlow's triangles are straight in mels, the others' in hertz.
  const bool inMels = mel.filters == Filters::TensorFlow;
  const auto edge = [&](int index) {
    const double position = std::lerp(toMel(mel.lowHz, mel.filters), toMel(mel.highHz, mel.filters),
                                      static_cast<double>(index) / (mel.bands + 1));
    return inMels ? position : toHz(position, mel.filters);
  };
  std::vector<Band> bands(mel.bands);
  for (int i = 0; i < mel.bands; ++i) {
    const double low = edge(i);
    const double peak = edge(i + 1);
    const double high = edge(i + 2);
    const double gain = mel.filters == Filters::Librosa ? 2 / (high - low) : 1;
    for (int bin = 0; bin <= mel.fft / 2; ++bin) {
      const double hz = static_cast<double>(bin) * rate / mel.fft;
      const double at = inMels ? toMel(hz, mel.filters) : hz;
      const double weight = std::min((at - low) / (peak - low), (high - at) / (high - peak));
      if (weight <= 0) continue;
      if (bands[i].weights.empty()) bands[i].firstBin = bin;
      bands[i].weights.push_back(static_cast<float>(gain * weight));
    }
  }
  return bands;
}

int SoundFeatures::paddedLength(const SoundSpec& spec, std::size_t samples) {
  if (!spec.anyLength || spec.mel) return spec.window;
  // A model's first layers need some length to work on.
  return std::min(std::max(static_cast<int>(samples), spec.rate / 2), spec.window);
}

void SoundFeatures::write(std::span<const float> samples, const Tensor& item) {
  samples_.assign(samples.begin(), samples.end());
  for (float& sample : samples_) sample = std::isfinite(sample) ? sample : 0;
  if (spec_.standardize) standardize(samples_);
  samples_.resize(paddedLength(spec_, samples.size()));
  if (spec_.mel) computeMel(*spec_.mel);
  fillWith(item, spec_.mel ? features_ : samples_);
}

void SoundFeatures::computeMel(const MelSpec& mel) {
  const int count = static_cast<int>(samples_.size());
  const auto frames = static_cast<std::size_t>(mel.framesIn(count));
  features_.resize(frames * bands_.size());
  std::vector<float> frame(mel.fft);
  std::vector<GstFFTF32Complex> spectrum(mel.fft / 2 + 1);
  std::vector<float> levels(spectrum.size());
  for (std::size_t index = 0; index < frames; ++index) {
    const int start = static_cast<int>(index) * mel.step - (mel.centered ? (mel.frame + 1) / 2 : 0);
    for (int i = 0; i < mel.frame; ++i) {
      const int mirrored = count - 1 - std::abs(count - 1 - std::abs(start + i));
      frame[i] = samples_[std::max(mirrored, 0)] * hann_[i];
    }
    gst_fft_f32_fft(static_cast<GstFFTF32*>(fft_.get()), frame.data(), spectrum.data());
    std::ranges::transform(spectrum, levels.begin(), [&](GstFFTF32Complex bin) {
      const float power = bin.r * bin.r + bin.i * bin.i;
      return mel.power ? power : std::sqrt(power);
    });
    for (std::size_t band = 0; band < bands_.size(); ++band) {
      const std::vector<float>& weights = bands_[band].weights;
      const float sum =
          std::inner_product(weights.begin(), weights.end(), &levels[bands_[band].firstBin], 0.0F);
      features_[mel.bandsFirst ? band * frames + index : index * bands_.size() + band] =
          mel.decibels ? 10 * std::log10(std::max(sum, mel.offset)) : std::log(sum + mel.offset);
    }
  }
}

}  // namespace vidette

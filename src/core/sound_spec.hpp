#pragma once

#include <cstdint>
#include <optional>

namespace vidette {

/// A log-mel spectrogram with a periodic Hann window. Lengths are in samples. These are YAMNet's.
struct MelSpec {
  /// Whose triangles: the three libraries draw them differently.
  enum class Filters : std::uint8_t { TensorFlow, Torchaudio, Librosa };

  int bands = 64;
  int fft = 512;
  int frame = 400;
  int step = 160;
  float lowHz = 125;
  float highHz = 7500;
  Filters filters = Filters::TensorFlow;
  bool power = false;     ///< Squared magnitudes.
  bool centered = false;  ///< Frames lie around their times, with the ends mirrored.
  bool decibels = false;  ///< 10 log10(max(x, offset)), not ln(x + offset).
  float offset = 0.001F;
  bool bandsFirst = false;  ///< [bands, frames], not [frames, bands].

  int samplesFor(int frames) const { return (frames - 1) * step + (centered ? 0 : frame); }
  int framesIn(int samples) const { return 1 + (samples - (centered ? 0 : frame)) / step; }
};

/// How sound becomes a model's input.
struct SoundSpec {
  int rate = 16000;
  float windowSeconds = 1;   ///< A model of fixed length has its own.
  float overlap = 0.5F;      ///< The share of a window that the next one repeats.
  bool standardize = false;  ///< To mean 0 and variance 1 in each window.
  std::optional<MelSpec> mel{};

  // Settled when the model is loaded.
  int window = 0;          ///< In samples.
  bool anyLength = false;  ///< The last window need not be padded.

  int hop() const {
    const int samples = static_cast<int>(static_cast<float>(window) * (1 - overlap) + 0.01F);
    return samples > 0 ? samples : 1;
  }
};

}  // namespace vidette

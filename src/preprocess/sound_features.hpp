#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/sound_spec.hpp"
#include "core/tensor.hpp"

namespace vidette {

/// Turns windows of sound into a model's input. Use one per thread.
class SoundFeatures {
 public:
  explicit SoundFeatures(const SoundSpec& spec);

  /// How many samples the model is given for a window of this many: silence fills the rest.
  static int paddedLength(const SoundSpec& spec, std::size_t samples);

  /// Takes mono samples at the spec's rate, and fills one batch item.
  void write(std::span<const float> samples, const Tensor& item);

 private:
  struct Band {
    std::size_t firstBin = 0;
    std::vector<float> weights{};
  };

  static std::vector<Band> bandsFor(const MelSpec& mel, int rate);
  void computeMel(const MelSpec& mel);

  SoundSpec spec_;
  std::shared_ptr<void> fft_;
  std::vector<Band> bands_;
  std::vector<float> hann_;
  std::vector<float> samples_;
  std::vector<float> features_;
};

}  // namespace vidette

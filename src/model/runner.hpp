#pragma once

#include <map>
#include <optional>

#include "core/device_views.hpp"
#include "core/telemetry.hpp"
#include "model/carried_state.hpp"
#include "model/model.hpp"
#include "model/tensor_inputs.hpp"
#include "preprocess/preprocessor.hpp"
#include "preprocess/sound_features.hpp"

namespace vidette {

/// What a model is given at a time: a part of a picture, a window of sound, or tensors.
struct Sample {
  ImageView image{};
  Placement placement{};
  std::span<const float> sound{};
  std::span<const HeldTensor> tensors{};          ///< Ready inputs, for an undecoded model.
  std::shared_ptr<const DecoderSpec> decoding{};  ///< In place of the model's own.
  std::shared_ptr<CarriedState> state{};  ///< Of its stream. Without one, a model starts afresh.
  std::shared_ptr<ByteCounter> bytesMoved{};  ///< The first of a batch counts for all of it.

  static Sample of(const ModelInfo& model, const ImageView& image, Rect region);
  static Sample of(const SoundSpec& spec, std::span<const float> sound);
};

struct RunnerClocks {
  StepClock preprocess;
  StepClock inference;
  StepClock decode;
};

/// The three steps for one batch: preprocess, infer, decode. Use one per thread.
class Runner {
 public:
  Runner(const Model& model, RunnerClocks& clocks);

  /// Takes samples of one input size. Gives each one's results in its stored pixels.
  std::vector<Scene> run(std::span<const Sample> samples);
  /// From another thread. It is of no use afterwards.
  void interrupt() { request_->interrupt(); }

 private:
  std::span<const Tensor> preprocess(std::span<const Sample> samples, std::size_t batch);
  std::vector<Tensor> infer(std::span<const Tensor> inputs, const Sample& first);
  Decoder& decoderFor(const std::shared_ptr<const DecoderSpec>& spec);

  const Model& model_;
  RunnerClocks& clocks_;
  std::optional<Preprocessor> preprocessor_;
  std::optional<SoundFeatures> features_;
  InputTensors inputs_;
  std::vector<Rect> paddedAround_;  ///< For each batch item, the content that it last held.
  std::unique_ptr<Request> request_;
  std::unique_ptr<Decoder> decoder_;  ///< Null for an undecoded model.
  /// For samples that bring their own spec, which a decoder refers to.
  std::map<std::shared_ptr<const DecoderSpec>, std::unique_ptr<Decoder>> otherDecoders_;
  TensorInputs given_;
  TensorPool outputs_;
};

/// Takes a decoder's results from the input's pixels to the picture's.
void mapBack(Scene& scene, const Placement& placement);

}  // namespace vidette

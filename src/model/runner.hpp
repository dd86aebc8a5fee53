#pragma once

#include <optional>

#include "core/telemetry.hpp"
#include "model/model.hpp"
#include "preprocess/preprocessor.hpp"

namespace vidette {

/// A region of a picture, placed in a model's input.
struct Picture {
  ImageView image{};
  Placement placement{};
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

  /// Takes pictures of one input size. Gives each one's results in its stored pixels.
  std::vector<Scene> run(std::span<const Picture> pictures);

 private:
  void preprocess(std::span<const Picture> pictures, std::size_t batch);

  const Model& model_;
  RunnerClocks& clocks_;
  Preprocessor preprocessor_;
  InputTensors inputs_;
  std::vector<Rect> paddedAround_;  ///< For each batch item, the content that it last held.
  std::unique_ptr<Request> request_;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace vidette

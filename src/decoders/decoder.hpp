#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "core/decoder_spec.hpp"
#include "core/tensor.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Turns a model's outputs into results. Use one per thread.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Adds the results of one batch item to `scene`, in the pixels of the input tensor.
  /// Throws if the outputs no longer have the form that the decoder was made for.
  virtual void decode(std::span<const Tensor> outputs, Size input, Scene& scene) = 0;
};

/// What a model gave for a blank picture. Real outputs settle dynamic shapes, and their values
/// tell apart exports whose shapes are the same.
struct Evidence {
  std::span<const Tensor> outputs;
  Size input{};
  int classCount = 0;  ///< As the model's description has it, or 0. A hint: it may be wrong.
  std::vector<float> anchors{};  ///< As the description has them: widths and heights, finest first.
};

/// How well a family explains the evidence.
struct Fit {
  enum class Level : std::uint8_t {
    No,
    Possible,  ///< Enough if the user names the family.
    Likely,
  };

  Level level = Level::No;
  int classCount = 0;  ///< 0 where the outputs do not tell.
  std::function<std::unique_ptr<Decoder>(const DecoderSpec&)> makeDecoder{};

  template <typename Kind, typename Form>
  static Fit of(bool likely, int classCount, const Form& form) {
    return {likely ? Level::Likely : Level::Possible, classCount,
            [form](const DecoderSpec& spec) { return std::make_unique<Kind>(form, spec); }};
  }
};

/// One item's share of a batch's outputs. Throws if they have no batch axis.
std::vector<Tensor> batchItem(std::span<const Tensor> outputs, std::size_t index,
                              std::size_t batch);

/// The index of the output with this name, or the count of outputs.
std::size_t indexOf(std::span<const Tensor> outputs, std::string_view name);

/// The outputs' names and shapes, for a message.
std::string describe(std::span<const Tensor> outputs);

/// Throws unless `holds`: a model's outputs changed form between runs.
void expectOutputs(bool holds, std::span<const Tensor> outputs);

}  // namespace vidette

#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "backends/backend.hpp"
#include "model/description.hpp"

namespace vidette {

/// Whether a network's inputs look like sound and not like a picture.
bool takesSound(const Network& network);

/// What each of a network's inputs is for.
struct InputRoles {
  enum class Role : std::uint8_t {
    Main,  ///< The picture or the sound.

    Mask,         ///< Which pixels or samples are real: all of them.
    WidthHeight,  ///< The size to scale boxes to: the input's own.
    Rate,         ///< The sound's samples a second.
    State,        ///< An output of the run before.
  };

  struct State {
    std::size_t input;
    std::size_t output;
  };

  std::vector<Role> roles;
  std::size_t main = 0;
  Layout layout = Layout::Nchw;
  Size fixedSize{};            ///< 0 for a dynamic side.
  std::size_t fixedBatch = 0;  ///< 0 if dynamic.
  int channels = 3;
  /// For sound, the input's shape. Only the batch and a waveform's length may be dynamic.
  Shape soundShape{};
  int soundRate = 0;
  std::vector<State> states{};

  /// For sound, the width is the count of samples.
  Shape shapeOf(const TensorInfo& input, std::size_t index, std::int64_t batch, Size size) const;
  /// Does nothing for the main input.
  void fillAuxiliary(const Tensor& tensor, std::size_t index, Size size) const;

  /// A network's outputs, or their descriptions, but for those that are fed back.
  template <typename Output>
  std::vector<Output> withoutState(std::vector<Output> outputs) const {
    for (std::size_t i = outputs.size(); i-- > 0;) {
      if (std::ranges::count(states, i, &State::output) > 0)
        outputs.erase(outputs.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return outputs;
  }

  /// Throws for an input that it cannot feed.
  static InputRoles of(const Network& network, Description& facts, bool sound);
};

/// The memory for one request's inputs.
class InputTensors {
 public:
  InputTensors(const Network& network, InputRoles roles);

  /// Shapes the tensors and fills all but the main one. True if that no longer holds what it did.
  bool reshape(std::size_t batch, Size size);

  std::span<const Tensor> all() const { return tensors_; }
  /// One batch item of the main input.
  Tensor item(std::size_t index) const;

 private:
  const Network& network_;
  InputRoles roles_;
  std::size_t batch_ = 0;
  std::size_t capacity_ = 0;  ///< In batch items of `size_`.
  std::vector<std::size_t> bytes_;
  Size size_{};
  std::vector<Tensor> tensors_;
  std::vector<hwy::AlignedFreeUniquePtr<std::uint8_t[]>> memory_;  // NOLINT(*-avoid-c-arrays)
};

}  // namespace vidette

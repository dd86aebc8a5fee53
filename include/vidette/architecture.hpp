#pragma once

#include <functional>
#include <span>
#include <string>

#include "vidette/error.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A model family of the application's own. Its functions are called on several threads at once.
struct Architecture {
  std::string name{};       ///< What `module`, or a model-info's `family`, calls it.
  std::string modelInfo{};  ///< JSON text, for how a picture is resized and normalised.
  /// Optional. Changes each float32 input after that.
  std::function<void(const Shape& shape, std::span<float> values)> preprocess{};
  /// Adds the results of one picture to `scene`, in the pixels of the input. The outputs are
  /// dequantised.
  std::function<void(std::span<const OwnedTensor> outputs, Size input, Scene& scene)> postprocess{};
};

/// Makes it known to the elements and pipelines of this process. Throws UsageError if the name is
/// taken.
VIDETTE_API void registerArchitecture(Architecture architecture);

}  // namespace vidette

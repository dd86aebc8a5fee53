#pragma once

#include "gst/support/properties.hpp"
#include "model/options.hpp"

namespace vidette {

/// All that vdtinfer can be told.
struct InferSettings : ModelOptions {
  std::string instanceId{};
  bool everyTurn = false;  ///< A detector also sees each frame on its sides and upside down.

  void declare(Properties& properties);
};

/// Those that say what of a stream a model is shown.
void declareSelectionProperties(Properties& properties, Stage& stage);
/// Those that say how outputs are decoded.
void declareDecoderProperties(Properties& properties, Stage& stage);

}  // namespace vidette

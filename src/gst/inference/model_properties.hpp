#pragma once

#include "gst/support/properties.hpp"
#include "model/options.hpp"

namespace vidette {

/// Those that say how outputs are decoded.
void declareDecoderProperties(Properties& properties, ModelOptions& model);
/// Those, and the ones that say which model runs where.
void declareModelProperties(Properties& properties, ModelOptions& model);

}  // namespace vidette

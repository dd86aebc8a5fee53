#pragma once

#include "gst/support/properties.hpp"
#include "model/options.hpp"

namespace vidette {

/// What of a stream a model is shown.
struct Selection {
  enum class Region : std::uint8_t { Frame, Objects };

  unsigned interval = 1;
  Region region = Region::Frame;
  std::vector<std::string> objectClasses{};

  void declare(Properties& properties);
};

/// All that vdtinfer can be told.
struct InferSettings {
  enum class Overload : std::uint8_t { Auto, Wait, Skip };

  ModelOptions model{};
  Selection selection{};
  std::string instanceId{};
  Overload overload = Overload::Auto;
  unsigned refresh = 1;
  bool tiles = false;
  unsigned tileSize = 0;
  bool motion = false;

  void declare(Properties& properties);
};

/// Those that say how outputs are decoded.
void declareDecoderProperties(Properties& properties, ModelOptions& model);

}  // namespace vidette

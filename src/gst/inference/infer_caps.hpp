#pragma once

#include "gst/meta/upstream_tensors.hpp"
#include "model/model.hpp"

namespace vidette {

/// What goes into an inference element and what comes out, once its model is loaded.
class InferCaps {
 public:
  /// All that the element could ever take.
  static std::string anything();
  /// Whether what is linked to the sink pad gives tensors, and is not asked for video instead.
  static bool getsTensors(GstPad* sink, const GstCaps* downstream);

  /// Before a model is loaded.
  InferCaps();
  InferCaps(const Model& model, bool tensorsIn, const GstCaps* downstream);

  /// The caps that one side could have, given those that the other's peer could.
  CapsRef across(const GstCaps* other) const;
  CapsRef outputFor(GstCaps* input) const;

  bool takesTensors() const { return tensorsIn_; }
  /// Null unless raw outputs go with the video.
  const UpstreamTensors* rawOutputs() const { return raw_ ? &*raw_ : nullptr; }

 private:
  CapsRef own_;
  bool tensorsIn_ = false;
  std::vector<TensorInfo> outputs_;
  std::optional<UpstreamTensors> raw_;
};

/// Sound for a model that listens, else frames or containers of them.
std::string mediaFor(const ModelInfo& model);

}  // namespace vidette

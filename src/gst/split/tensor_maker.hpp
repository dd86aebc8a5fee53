#pragma once

#include "gst/inference/feeder.hpp"

namespace vidette {

/// Does the first of the three steps for what a feeder selects.
class TensorMaker {
 public:
  /// Throws if no picture or sound can be made into these inputs.
  TensorMaker(const ModelInfo& model, std::vector<TensorInfo> inputs);

  const std::shared_ptr<const ModelInfo>& model() const { return model_; }
  GstCaps* caps() const { return caps_.get(); }

  TensorFrame frameOf(GstBuffer* buffer, StreamState& stream, Feeder& feeder);
  void addWindows(const Work& work, const std::string& source, const GstSegment& segment,
                  TensorBatch& batch);

 private:
  TensorItem itemOf(const Sample& sample);

  std::shared_ptr<const ModelInfo> model_;
  std::vector<TensorInfo> inputs_;
  CapsRef caps_;
  std::unique_ptr<Preprocessor> preprocessor_;
  std::optional<SoundFeatures> features_;
  TensorPool pool_;
};

}  // namespace vidette

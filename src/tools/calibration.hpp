#pragma once

#include "gst/support/video_frame.hpp"
#include "model/model.hpp"

namespace vidette {

/// Frames from all over a video. Half of them calibrate a model, and the rest check it.
class Calibration {
 public:
  explicit Calibration(const std::string& video);

  /// Writes the model's graph with 8-bit weights and activations.
  void quantize(const Model& model, const std::filesystem::path& target) const;
  /// A sentence on what the quantised model loses, and gains.
  std::string compare(const Model& plain, const Model& quantized) const;

 private:
  std::vector<std::unique_ptr<VideoFrame>> frames_;
};

}  // namespace vidette

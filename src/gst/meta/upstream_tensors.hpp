#pragma once

#include "gst/support/handles.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A model's outputs as GStreamer's own tensor decoders take them: a GstTensorMeta, and the field
/// `tensors` in the video's caps. It needs GStreamer 1.28, and does nothing before that.
class UpstreamTensors {
 public:
  /// Whether downstream takes only video with tensors.
  static bool areWanted(const GstCaps* downstream);

  /// The ids are those of the group that downstream asks for, or else the model's own names.
  UpstreamTensors(const std::string& model, std::vector<TensorInfo> outputs,
                  const GstCaps* downstream);

  CapsRef addTo(const GstCaps* video) const;
  /// Takes a writable buffer.
  void attach(GstBuffer* buffer, const std::vector<SharedTensor>& tensors) const;

 private:
  struct Output {
    TensorInfo info;           ///< With its id as its name.
    bool columnMajor = false;  ///< Only a label: the memory is as the model wrote it.
  };

  bool adopt(const char* group, const GValue* wanted);

  std::string group_;
  std::vector<Output> outputs_;
};

}  // namespace vidette

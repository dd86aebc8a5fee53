#pragma once

#include "core/decoder_spec.hpp"
#include "decoders/common/decoder.hpp"
#include "gst/meta/tensor_stream.hpp"

namespace vidette {

/// One of the seven signals through which an application decodes tensors itself.
class ProcessSignal {
 public:
  static void addAll(GType type);
  /// The first that has a handler.
  static std::optional<ProcessSignal> connectedTo(GstElement* element);

  bool findsObjects() const;
  /// Adds the results of one of a frame's items to `scene`, in the pixels of the input.
  void emit(const TensorFrame& frame, std::size_t item, const Given& input, const DecoderSpec& spec,
            Scene& scene) const;

 private:
  ProcessSignal(GstElement* element, std::size_t index) : element_(element), index_(index) {}

  GstElement* element_;
  std::size_t index_;
};

}  // namespace vidette

#pragma once

#include <map>

#include "analytics/sound_events.hpp"
#include "analytics/stabilizer.hpp"
#include "gst/meta/tensor_stream.hpp"
#include "gst/split/process_signals.hpp"
#include "model/model_info.hpp"
#include "util/notice.hpp"

namespace vidette {

/// Does the last of the three steps: from a frame's tensors to its scene.
class FrameDecoder {
 public:
  struct Setup {
    ModelOptions options{};
    bool stabilize = false;
    std::optional<ProcessSignal> signal{};  ///< Decodes in place of any family.
    std::vector<TensorInfo> tensorsToMake{};
    Notify warn{};
  };

  explicit FrameDecoder(Setup setup);

  SceneRecord decode(const TensorFrame& frame, const std::shared_ptr<const ModelInfo>& model);
  /// Takes the classes and thresholds of `options`.
  void change(const ModelOptions& options);
  /// Forgets the frames so far.
  void reset();

 private:
  void settle(const TensorItem& item, const ModelInfo* model);
  /// For tensors that came without a size: as described, or else 640x640.
  Size inputSizeOf(const TensorItem& item) const;
  Scene decodeItem(const TensorFrame& frame, std::size_t index);

  Setup setup_;
  Description given_;

  Recognition recognition_;
  DecoderSpec spec_;
  std::unique_ptr<Decoder> decoder_;
  bool settled_ = false;
  bool doubted_ = false;
  bool findsObjects_ = false;
  std::optional<SoundEvents> sounds_;
  std::map<unsigned, Stabilizer> stabilizers_;  ///< By stream.
};

}  // namespace vidette

#pragma once

#include <gst/video/video.h>

#include "core/tensor_pool.hpp"
#include "gst/meta/scene_meta.hpp"
#include "gst/support/handles.hpp"
#include "preprocess/placement.hpp"

// The buffers between vdtpreprocess, vdtinfer and vdtpostprocess.

namespace vidette {

struct ModelInfo;

inline constexpr const char* kTensorCaps = "neural-network/tensors";

/// Which part of a frame, or which window, a model is given.
struct Share {
  int objectId = -1;             ///< -1 for the whole frame.
  std::optional<Box> trusted{};  ///< Of a tile.
};

/// The tensors of one run of a model.
struct TensorItem {
  std::vector<HeldTensor> tensors{};
  Placement placement{};
  Share share{};
};

/// A frame or a window of sound, with none or more items.
struct TensorFrame {
  SceneRecord record{};  ///< As it was before this model.
  std::vector<TensorItem> items{};
  std::optional<unsigned> stream{};  ///< Its index in a container.
  GstClockTime pts = GST_CLOCK_TIME_NONE;
  GstClockTime duration = GST_CLOCK_TIME_NONE;
  bool lastWindow = false;
  bool located = true;  ///< False for tensors that came without a word of their picture.
  std::shared_ptr<GstSample> picture{};  ///< Kept only for a model that gives back its luma.
};

struct TensorBatch {
  std::vector<TensorFrame> frames{};
  std::shared_ptr<const ModelInfo> model{};  ///< That last made or is to take the tensors.
  std::pair<int, int> rate{0, 1};            ///< Of the frames.
};

/// Its bytes are the tensors', item by item, and a meta has the rest.
BufferRef makeTensorBuffer(TensorBatch batch);
/// For a buffer without that meta, the caps say what the bytes are, and its scene is blank.
TensorBatch readTensors(GstBuffer* buffer, const GstCaps* caps);

/// Dynamic extents become 0.
CapsRef tensorCaps(const std::vector<TensorInfo>& tensors);
/// Empty unless the caps state the types and the dimensions.
std::vector<TensorInfo> tensorsIn(const GstCaps* caps);

}  // namespace vidette

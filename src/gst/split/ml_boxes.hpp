#pragma once

#include <any>

#include "core/tensor_pool.hpp"
#include "util/owned.hpp"
#include "vidette/ml.h"

// The boxed types of vidette/ml.h.

namespace vidette {

enum class EntryKind : std::uint8_t { Classification, Detection, Pose, Segmentation, Depth };

void unrefMlFrame(GstMLFrame* frame);
void unrefMlResults(GstMLResults* results);

Owned<GstMLFrame, unrefMlFrame> makeMlFrame(std::vector<HeldTensor> tensors);
Owned<GstMLResults, unrefMlResults> makeMlResults(EntryKind kind);

/// The entries as a module would have given them. Throws if one that came as JSON was wrong.
std::any resultsIn(const GstMLResults& results);

}  // namespace vidette

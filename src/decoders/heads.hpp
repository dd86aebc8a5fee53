#pragma once

#include "decoders/decoder.hpp"

// YOLOv5 and v7 cut before their decoding: a tensor for each stride, with three anchors a cell.
// Only the anchors' sizes tell the two apart, and those are not in the outputs.

namespace vidette {

Fit fitYoloV5Heads(const Evidence& evidence);
Fit fitYoloV7Heads(const Evidence& evidence);

}  // namespace vidette

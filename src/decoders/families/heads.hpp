#pragma once

#include "decoders/common/family_match.hpp"

// The YOLOs with anchor boxes, cut before their decoding: a tensor for each stride. Their outputs
// do not tell them apart.

namespace vidette {

Fit fitTinyYoloV2(const Evidence& evidence);
Fit fitYoloV3Heads(const Evidence& evidence);
Fit fitYoloV5Heads(const Evidence& evidence);
Fit fitYoloV7Heads(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// The YOLOs with anchor boxes, cut before their decoding: a tensor for each stride. Their outputs
// do not tell them apart.

namespace vidette {

FamilyMatch matchTinyYoloV2(const Evidence& evidence);
FamilyMatch matchYoloV3Heads(const Evidence& evidence);
FamilyMatch matchYoloV5Heads(const Evidence& evidence);
FamilyMatch matchYoloV7Heads(const Evidence& evidence);

}  // namespace vidette

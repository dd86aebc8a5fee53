#pragma once

#include "decoders/common/family_match.hpp"

// YOLO exports with boxes and scores apart, as accelerators like them, before suppression.

namespace vidette {

/// Corners [1,N,4], scores [1,N] and classes [1,N].
FamilyMatch matchBoxesScoresClasses(const Evidence& evidence);
/// Corners [1,N,4] and scores [1,N,C], in either order: YOLO-NAS.
FamilyMatch matchBoxesAndScores(const Evidence& evidence);
/// Centres and sizes [1,4,N], and scores [1,C,N].
FamilyMatch matchSplitYoloV8(const Evidence& evidence);
/// Corners [1,N,4], scores [1,N], coefficients [1,N,M], perhaps classes [1,N], and prototypes.
FamilyMatch matchSplitYoloV8Seg(const Evidence& evidence);
/// Rows of corners, objectness and class scores, three for each cell of two grids.
FamilyMatch matchTinyYoloV3(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// YOLO exports with boxes and scores apart, as accelerators like them, before suppression.

namespace vidette {

/// Corners [1,N,4], scores [1,N] and classes [1,N].
Fit fitBoxesScoresClasses(const Evidence& evidence);
/// Corners [1,N,4] and scores [1,N,C], in either order: YOLO-NAS.
Fit fitBoxesAndScores(const Evidence& evidence);
/// Centres and sizes [1,4,N], and scores [1,C,N].
Fit fitSplitYoloV8(const Evidence& evidence);
/// Corners [1,N,4], scores [1,N], coefficients [1,N,M], perhaps classes [1,N], and prototypes.
Fit fitSplitYoloV8Seg(const Evidence& evidence);
/// Rows of corners, objectness and class scores, three for each cell of two grids.
Fit fitTinyYoloV3(const Evidence& evidence);

}  // namespace vidette

#pragma once

#include "decoders/common/family_match.hpp"

// Detectors that select their own boxes, and give corners, a score and a class for each.

namespace vidette {

/// [1, K, 6]: YOLO26, YOLOv10, and Ultralytics exports with nms=True.
FamilyMatch matchYoloEndToEnd(const Evidence& evidence);
/// The same with centres and sizes in fractions: Ultralytics' RT-DETR.
FamilyMatch matchRtDetrEndToEnd(const Evidence& evidence);
/// The first with mask coefficients, keypoints or an angle after each class.
FamilyMatch matchYoloEndToEndSeg(const Evidence& evidence);
FamilyMatch matchYoloEndToEndPose(const Evidence& evidence);
FamilyMatch matchYoloEndToEndObb(const Evidence& evidence);
/// TensorFlow's detection API: boxes, classes, scores and their count, in one of four orders.
FamilyMatch matchSsd(const Evidence& evidence);
/// [K, 7]: YOLOv7 exported with --end2end.
FamilyMatch matchYoloV7EndToEnd(const Evidence& evidence);
/// `labels`, `boxes` and `scores`: the makers' exports of RT-DETR and D-FINE.
FamilyMatch matchRtDetrDeployed(const Evidence& evidence);

}  // namespace vidette

#include "decoders/families.hpp"

#include <array>

#include "decoders/classifier.hpp"
#include "decoders/dense.hpp"
#include "decoders/finished.hpp"
#include "decoders/heads.hpp"
#include "decoders/queries.hpp"

namespace vidette {
namespace {

constexpr EdgeLimits kDetrEdges{.shortest = 800, .longest = 1333};
constexpr std::string_view kHeads = "three heads of [1,3,H,W,5+C], [1,H,W,15+3C] or [1,15+3C,H,W]";
constexpr std::string_view kQueries = "logits [1,Q,C] and boxes [1,Q,4]";

constexpr std::array kFamilies{
    Family{"yolov8", "detection", "[1,4+C,N] or [1,N,4+C]", fitYoloV8},
    Family{"yolov5", "detection", "[1,N,5+C] with three anchors a cell", fitYoloV5},
    Family{"yolov5", "detection", kHeads, fitYoloV5Heads},
    Family{"yolov7", "detection", kHeads, fitYoloV7Heads},
    Family{"yolov7", "detection", "[K,7]", fitYoloV7EndToEnd},
    Family{"yolo-end2end", "detection", "[1,K,6]", fitYoloEndToEnd},
    Family{"yolox", "detection", "[1,N,5+C] with one anchor a cell", fitYoloX,
           Resize::LetterboxTopLeft, kBytes, ChannelOrder::Bgr},
    Family{"detr", "detection", "logits [1,Q,C+1] and boxes [1,Q,4]", fitDetr, Resize::Stretch,
           kImageNet, ChannelOrder::Rgb, kDetrEdges},
    Family{"deformable-detr", "detection", kQueries, fitDeformableDetr, Resize::Stretch, kImageNet,
           ChannelOrder::Rgb, kDetrEdges},
    Family{"rf-detr", "detection", kQueries, fitRfDetr, Resize::Stretch, kImageNet},
    Family{"rt-detr", "detection", kQueries, fitRtDetr, Resize::Stretch},
    Family{"rt-detr", "detection", "labels [1,K], boxes [1,K,4] and scores [1,K]",
           fitRtDetrDeployed, Resize::Stretch},
    Family{"rt-detr", "detection", "[1,Q,4+C]", fitUltralyticsRtDetr, Resize::Stretch},
    Family{"yolov8-seg", "instance-segmentation", "[1,4+C+M,N] and M prototypes", fitYoloV8Seg},
    Family{"yolov8-pose", "pose", "[1,4+C+3K,N]", fitYoloV8Pose},
    Family{"classification", "classification", "[1,C]", fitClassifier, Resize::Stretch,
           std::nullopt},
};

}  // namespace

std::span<const Family> families() {
  return kFamilies;
}

}  // namespace vidette

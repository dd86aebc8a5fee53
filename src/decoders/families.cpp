#include "decoders/families.hpp"

#include <array>

#include "decoders/dense.hpp"
#include "decoders/finished.hpp"
#include "decoders/queries.hpp"

namespace vidette {
namespace {

constexpr EdgeLimits kDetrEdges{.shortest = 800, .longest = 1333};
constexpr std::string_view kQueries = "logits [1,Q,C] and boxes [1,Q,4]";

constexpr std::array kFamilies{
    Family{"yolov8", "[1,4+C,N] or [1,N,4+C]", fitYoloV8},
    Family{"yolov5", "[1,N,5+C] with three anchors a cell", fitYoloV5},
    Family{"yolov7", "[K,7]", fitYoloV7EndToEnd},
    Family{"yolo-end2end", "[1,K,6]", fitYoloEndToEnd},
    Family{"yolox", "[1,N,5+C] with one anchor a cell", fitYoloX, Resize::LetterboxTopLeft, kBytes,
           ChannelOrder::Bgr},
    Family{"detr", "logits [1,Q,C+1] and boxes [1,Q,4]", fitDetr, Resize::Stretch, kImageNet,
           ChannelOrder::Rgb, kDetrEdges},
    Family{"deformable-detr", kQueries, fitDeformableDetr, Resize::Stretch, kImageNet,
           ChannelOrder::Rgb, kDetrEdges},
    Family{"rf-detr", kQueries, fitRfDetr, Resize::Stretch, kImageNet},
    Family{"rt-detr", kQueries, fitRtDetr, Resize::Stretch},
    Family{"rt-detr", "labels [1,K], boxes [1,K,4] and scores [1,K]", fitRtDetrDeployed,
           Resize::Stretch},
    Family{"rt-detr", "[1,Q,4+C]", fitUltralyticsRtDetr, Resize::Stretch},
};

}  // namespace

std::span<const Family> families() {
  return kFamilies;
}

}  // namespace vidette

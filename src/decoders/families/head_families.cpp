#include "decoders/families/head_families.hpp"

#include <array>

#include "decoders/common/anchors.hpp"
#include "decoders/common/shapes.hpp"

namespace vidette {
namespace {

using Level = FamilyMatch::Level;

Level likelyOrNot(bool condition) {
  return condition ? Level::Likely : Level::No;
}

bool hasOutputLike(const Evidence& evidence, std::string_view part) {
  return std::ranges::any_of(evidence.outputs, [&](const Tensor& output) {
    return output.info.name.find(part) != std::string::npos;
  });
}

/// Whether the output with the most axes has this many.
template <std::size_t Rank>
Level ofRank(const Evidence& evidence) {
  std::size_t most = 0;
  for (const Tensor& output : evidence.outputs) most = std::max(most, output.info.shape.size());
  return likelyOrNot(most == Rank);
}

Level certain(const Evidence& /*evidence*/) {
  return Level::Certain;
}

/// Their outputs do not tell the YOLOs with anchors apart.
Level ofThreeHeads(const Evidence& evidence) {
  return evidence.outputs.size() == 3 ? Level::Possible : Level::No;
}

Level ofSuperGradients(const Evidence& evidence) {
  return hasOutputLike(evidence, "graph2_") ? Level::Certain : Level::No;
}

/// TensorFlow's four outputs have the same shapes, but are all floats.
Level ofEfficientNms(const Evidence& evidence) {
  return likelyOrNot(std::ranges::any_of(evidence.outputs, [](const Tensor& output) {
    return output.info.elementCount() == 1 &&
           (output.info.type == DataType::Int32 || output.info.type == DataType::Int64);
  }));
}

/// A row for each anchor, and not for each result.
Level ofDeepStream(const Evidence& evidence) {
  const auto isTable = [](const Tensor& output) { return matches(output, {1, kAny, kAny}); };
  if (evidence.outputs.empty() || !std::ranges::all_of(evidence.outputs, isTable)) return Level::No;
  return AnchorGrid::explains(evidence.input, evidence.outputs[0].extent(1)) ? Level::Distinct
                                                                             : Level::No;
}

constexpr TrainingDefaults kLetterbox{.resize = Resize::Letterbox};
constexpr TrainingDefaults kBgr{.order = ChannelOrder::Bgr};
constexpr TrainingDefaults kCaffe{.normalization = kBytes, .order = ChannelOrder::Bgr};
constexpr TrainingDefaults kUltraFace{
    .normalization = Normalization{1, {127, 127, 127}, {128, 128, 128}},
    .nmsThreshold = 0.3F,
    .confidence = 0.5F};
constexpr TrainingDefaults kScrfd{.resize = Resize::LetterboxTopLeft,
                                  .normalization = kMinusOneToOne,
                                  .padding = 0,
                                  .nmsThreshold = 0.4F};
constexpr TrainingDefaults kRetina{.resize = Resize::Letterbox,
                                   .normalization = Normalization{1, {104, 117, 123}},
                                   .order = ChannelOrder::Bgr,
                                   .padding = 0,
                                   .nmsThreshold = 0.4F};
constexpr TrainingDefaults kYuNet{.resize = Resize::LetterboxTopLeft,
                                  .normalization = kBytes,
                                  .order = ChannelOrder::Bgr,
                                  .padding = 0,
                                  .nmsThreshold = 0.3F};
constexpr TrainingDefaults kFirstYuNet{
    .normalization = kBytes, .order = ChannelOrder::Bgr, .nmsThreshold = 0.3F, .confidence = 0.6F};
constexpr TrainingDefaults kQfd{
    .resize = Resize::LetterboxTopLeft, .padding = 0, .nmsThreshold = 0.5F, .confidence = 0.5F};
constexpr Normalization kImageNetBgr{1, {103.53F, 116.28F, 123.675F}, {57.375F, 57.12F, 58.395F}};
constexpr TrainingDefaults kNanoDet{.resize = Resize::Letterbox,
                                    .normalization = kImageNetBgr,
                                    .order = ChannelOrder::Bgr,
                                    .padding = 0,
                                    .confidence = 0.35F};

constexpr Family row(std::string_view name, std::string_view outputs, TrainingDefaults defaults,
                     KnownHead head, Task task = Task::Detection) {
  return {name, task, outputs, nullptr, defaults, false, head};
}

constexpr Family byName(Family family) {
  family.onlyByName = true;
  return family;
}

constexpr Skeleton kPlateCorners{"bottom_right,bottom_left,top_left,top_right"};
constexpr const Skeleton* kFace = &kFiveFacePoints;

constexpr std::string_view kThreeHeads =
    "three heads of [1,3,H,W,5+C], [1,H,W,15+3C] or [1,15+3C,H,W]";

// clang-format off
constexpr std::array kHeadFamilies{
    // Priors with variances
    row("retinaface", "[N,4], [N,2] and [N,10]", kRetina, {R"({
        "box": "priors", "outputs": ["box", "background,classes", "keypoints"], "classes": 1,
        "keypoints": 5, "strides": [8, 16, 32], "anchors": [[16, 32], [64, 128], [256, 512]]})",
        "face", kFace}),
    row("retinaface", "the same for four strides", kRetina, {R"({
        "box": "priors", "outputs": ["box", "background,classes", "keypoints"], "classes": 1,
        "keypoints": 5, "strides": [8, 16, 32, 64],
        "anchors": [[10, 16, 24], [32, 48], [64, 96], [128, 192, 256]]})", "face", kFace}),
    row("retinaplate", "[N,4], [N,2] and [N,8]", kRetina, {R"({
        "box": "priors", "outputs": ["box", "background,classes", "keypoints"], "classes": 1,
        "keypoints": 4, "strides": [8, 16, 32], "anchors": [[24, 48], [96, 192], [384, 768]]})",
        "plate", &kPlateCorners}),
    row("ultraface", "scores [1,N,2] and corners [1,N,4]", kUltraFace, {R"({
        "box": "corners", "outputs": ["background,classes", "box"], "classes": 1, "nms": true,
        "units": "fractions"})", "face", nullptr, certain}),
    row("ultraface", "scores [1,N,2] and offsets [1,N,4]", kUltraFace, {R"({
        "box": "priors", "outputs": ["background,classes", "box"], "classes": 1, "even": true,
        "strides": [8, 16, 32, 64],
        "anchors": [[10, 16, 24], [32, 48], [64, 96], [128, 192, 256]]})", "face"}),
    row("yunet", "cls, obj, bbox and kps for three strides", kYuNet, {R"({
        "box": "offsets", "outputs": ["classes", "objectness", "box", "keypoints"], "classes": 1,
        "keypoints": 5, "strides": [8, 16, 32], "powers": 0.5})", "face", kFace, certain}),
    row("yunet", "[N,14], [N,2] and [N,1]", kFirstYuNet, {R"({
        "box": "priors", "outputs": ["box,keypoints", "background,classes", "objectness"],
        "classes": 1, "keypoints": 5, "powers": 0.5, "strides": [8, 16, 32, 64],
        "anchors": [[10, 16, 24], [32, 48], [64, 96], [128, 192, 256]]})", "face", kFace, certain}),

    // A grid with offsets
    row("yolov5", kThreeHeads, kLetterbox, {R"({
        "box": "yolov5", "outputs": ["box,objectness,classes"], "strides": [8, 16, 32],
        "anchors": [[[10, 13], [16, 30], [33, 23]], [[30, 61], [62, 45], [59, 119]],
                    [[116, 90], [156, 198], [373, 326]]]})", "", nullptr, ofThreeHeads}),
    row("yolov7", kThreeHeads, kLetterbox, {R"({
        "box": "yolov5", "outputs": ["box,objectness,classes"], "strides": [8, 16, 32],
        "anchors": [[[12, 16], [19, 36], [40, 28]], [[36, 75], [76, 55], [72, 146]],
                    [[142, 110], [192, 243], [459, 401]]]})", "", nullptr, ofThreeHeads}),
    byName(row("yolov3", kThreeHeads, kLetterbox, {R"({
        "box": "yolov3", "outputs": ["box,objectness,classes"], "strides": [8, 16, 32],
        "anchors": [[[10, 13], [16, 30], [33, 23]], [[30, 61], [62, 45], [59, 119]],
                    [[116, 90], [156, 198], [373, 326]]], "scores": "logits"})"})),
    byName(row("tinyyolov2", "[1,13,13,125] or [1,125,13,13]",
        {.size = {416, 416}, .nmsThreshold = 0.3F}, {R"({
        "box": "yolov3", "outputs": ["box,objectness,classes"], "strides": [32],
        "anchors": [[[34.56, 38.08], [109.44, 141.12], [212.16, 364.16], [301.44, 163.52],
                     [531.84, 336.64]]], "scores": "logits", "softmax": true})"})),
    row("yolo-fastestv2", "[N,15+C], or that for two strides", kBgr, {R"({
        "box": "yolov5", "outputs": ["box,objectness,shared-classes"], "strides": [16, 32],
        "anchors": [[[12.64, 19.39], [37.88, 51.48], [55.71, 138.31]],
                    [[126.91, 78.23], [131.57, 214.55], [279.92, 258.87]]],
        "scores": "probabilities"})", "", nullptr,
        [](const Evidence& evidence) { return likelyOrNot(ofRank<3>(evidence) == Level::No); }}),
    row("fastestdet", "[1,5+C,H,W]", {.order = ChannelOrder::Bgr, .confidence = 0.65F}, {R"({
        "box": "tanh", "outputs": ["objectness,box,classes"], "strides": [16],
        "powers": [0.6, 0.4], "scores": "probabilities"})", "", nullptr, ofRank<4>}),

    // A grid with distances
    row("scrfd", "[N,1], [N,4] and [N,10] for three strides", kScrfd, {R"({
        "box": "distances", "outputs": ["classes", "box", "keypoints"], "classes": 1,
        "keypoints": 5, "strides": [8, 16, 32], "anchors_per_cell": 2})", "face", kFace}),
    row("scrfd", "the same without keypoints", kScrfd, {R"({
        "box": "distances", "outputs": ["classes", "box"], "classes": 1,
        "strides": [8, 16, 32], "anchors_per_cell": 2})", "face", nullptr,
        [](const Evidence& evidence) { return likelyOrNot(evidence.outputs.size() > 2); }}),

    // A grid with distributions
    row("yolov8", "[1,64+C,H,W] for each stride", kLetterbox, {R"({
        "box": "distributions", "outputs": ["box,classes"], "scores": "logits",
        "strides": [[8, 16, 32], [8, 16, 32, 64], [4, 8, 16, 32]]})"}),
    row("yolov8", "[1,64,H,W] and [1,C,H,W] for each stride", kLetterbox, {R"({
        "box": "distributions", "outputs": ["box", "classes"],
        "strides": [[8, 16, 32], [8, 16, 32, 64], [4, 8, 16, 32]]})"}),
    row("yolov8", "those with a sum of the scores", kLetterbox, {R"({
        "box": "distributions", "outputs": ["box", "classes", "unused"], "strides": [8, 16, 32]})"}),
    row("yolov8-pose", "[1,64+1+3K,H,W] for each stride", kLetterbox, {R"({
        "box": "distributions", "outputs": ["box,classes,keypoints"], "scores": "logits",
        "classes": 1, "keypoints": 5, "keypoint_form": "xyc", "strides": [8, 16, 32]})",
        "face", kFace}, Task::Pose),
    row("yolov8-pose", "the same for a body", kLetterbox, {R"({
        "box": "distributions", "outputs": ["box,classes,keypoints"], "scores": "logits",
        "classes": 1, "keypoints": 17, "keypoint_form": "xyc", "strides": [8, 16, 32]})",
        "person"}, Task::Pose),
    row("nanodet", "[1,N,C] and [1,N,32] for three strides", kNanoDet, {R"({
        "box": "distributions", "bins": 8, "outputs": ["classes", "box"], "strides": [8, 16, 32]})"}),
    row("nanodet", "[1,N,C+32]", kNanoDet, {R"({
        "box": "distributions", "bins": 8, "outputs": ["classes,box"], "strides": [8, 16, 32],
        "scores": "probabilities"})"}),
    row("nanodet", "the same for NanoDet-Plus's four strides",
        {.normalization = kImageNetBgr, .order = ChannelOrder::Bgr, .confidence = 0.35F}, {R"({
        "box": "distributions", "bins": 8, "outputs": ["classes,box"], "strides": [8, 16, 32, 64],
        "cell_offset": 0, "scores": "probabilities"})"}),
    row("picodet", "[1,N,C] and [1,N,32] for four strides",
        {.normalization = kImageNet, .confidence = 0.35F}, {R"({
        "box": "distributions", "bins": 8, "outputs": ["classes", "box"],
        "strides": [8, 16, 32, 64]})"}),

    // A heat map
    row("qfd", "maps of 1, 4 and 10 channels", kQfd, {R"({
        "box": "distances", "outputs": ["classes", "box", "keypoints"], "classes": 1, "peaks": true,
        "keypoints": 5, "keypoint_form": "xs-ys", "strides": [[8], [4]]})",
        "face", kFace, ofRank<4>}),
    row("qfd", "those with the heat pooled", kQfd, {R"({
        "box": "distances", "outputs": ["classes", "unused", "box", "keypoints"], "classes": 1,
        "peaks": true, "keypoints": 5, "keypoint_form": "xs-ys", "strides": [[8], [4]]})",
        "face", kFace, ofRank<4>}),

    // A finished list
    row("deepstream-yolo", "[1,N,6] with a row for each anchor", kLetterbox, {R"({
        "box": "corners", "outputs": ["box,score,class"], "nms": true, "units": "pixels"})",
        "", nullptr, ofDeepStream}),
    row("deepstream-yolo", "[1,N,4], [1,N,1] and [1,N,1]", kLetterbox, {R"({
        "box": "centered", "outputs": ["box", "score", "class"], "nms": true, "units": "pixels"})",
        "", nullptr, ofDeepStream}),
    row("yolov5-face", "[1,N,16]", kLetterbox, {R"({
        "box": "centered", "outputs": ["box,objectness,keypoints,classes"], "classes": 1,
        "keypoints": 5, "nms": true, "units": "pixels", "scores": "probabilities"})", "face", kFace,
        [](const Evidence& evidence) {
          // With eleven classes, a plain YOLOv5 has this shape.
          return evidence.hints.classCount == 11 ? Level::No : ofDeepStream(evidence);
        }}),
    row("efficient-nms", "a count, boxes [1,K,4], scores and classes", kLetterbox, {R"({
        "box": "corners", "outputs": ["count", "box", "score", "class"]})",
        "", nullptr, ofEfficientNms}),
    row("yolo-nas", "a count, boxes [1,K,4], scores and classes", kLetterbox, {R"({
        "box": "corners", "outputs": ["count", "box", "score", "class"]})",
        "", nullptr, ofSuperGradients}),
    row("yolo-nas", "[K,7]", kLetterbox, {R"({
        "box": "corners", "outputs": ["batch,box,score,class"]})", "", nullptr, ofSuperGradients}),
    row("openvino-detection", "[1,1,N,7]", kCaffe, {R"({
        "box": "corners", "outputs": ["batch,class,score,box"], "units": "fractions"})",
        "", nullptr, ofRank<4>}),
    row("openvino-detection", "boxes [N,5] and labels [N]", kCaffe, {R"({
        "box": "corners", "outputs": ["box,score", "class"]})", "", nullptr, ofRank<2>}),
    row("mmdeploy", "dets [1,N,5] and labels [1,N]",
        {.resize = Resize::LetterboxTopLeft, .normalization = kImageNet}, {R"({
        "box": "corners", "outputs": ["box,score", "class"]})", "", nullptr, ofRank<3>}),
    row("torchvision", "boxes [K,4], labels [K] and scores [K]", {.cocoClasses = kCocoIds}, {R"({
        "box": "corners", "outputs": ["box", "class", "score"]})", "", nullptr, ofRank<2>}),
    row("pytorch-ssd", "scores [1,N,1+C] and corners [1,N,4]",
        {.normalization = kUltraFace.normalization}, {R"({
        "box": "corners", "outputs": ["background,classes", "box"], "first_class": 1, "nms": true,
        "units": "fractions"})"}),

    byName(row("custom", "what output.head says", {.normalization = std::nullopt}, {})),
};
// clang-format on

}  // namespace

std::span<const Family> headFamilies() {
  return kHeadFamilies;
}

}  // namespace vidette

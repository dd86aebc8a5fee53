#include "decoders/families/families.hpp"

#include <array>

#include "decoders/families/blaze.hpp"
#include "decoders/families/centers.hpp"
#include "decoders/families/classifier.hpp"
#include "decoders/families/dense.hpp"
#include "decoders/families/end_to_end.hpp"
#include "decoders/families/faces.hpp"
#include "decoders/families/head_families.hpp"
#include "decoders/families/heatmaps.hpp"
#include "decoders/families/landmarks.hpp"
#include "decoders/families/maps.hpp"
#include "decoders/families/prompted.hpp"
#include "decoders/families/queries.hpp"
#include "decoders/families/split.hpp"
#include "decoders/families/text.hpp"
#include "decoders/families/text_regions.hpp"
#include "decoders/families/vectors.hpp"

namespace vidette {
namespace {

using Align = CropSpec::Align;
using Rule = EdgeLimits::Rule;

constexpr bool kByName = true;

constexpr std::string_view kQueries = "logits [1,Q,C] and boxes [1,Q,4]";
constexpr std::string_view kThreeLists = "boxes [1,N,4], scores [1,N] and classes [1,N]";
constexpr std::string_view kSsdLists = "boxes [1,K,4], classes, scores and a count";
constexpr std::string_view kClassMap = "[1,C,H,W] or [1,H,W,C] scores, or [1,H,W] ids";
constexpr std::string_view kOneMap = "[1,H,W], [1,1,H,W] or [1,H,W,1]";
constexpr std::string_view kLarger = "a picture of 1 or 3 channels, a whole number of times larger";
constexpr std::string_view kEastMaps = "[1,H,W,1] and [1,H,W,5]";
constexpr std::string_view kQfrVectors = "[1,512], [1,32] and four of [1,2]";

constexpr Normalization kInception{1, {128, 128, 128}, {128, 128, 128}};
constexpr Normalization kClip{
    1.0F / 255, {0.48145466F, 0.4578275F, 0.40821073F}, {0.26862954F, 0.26130258F, 0.27577711F}};
constexpr Normalization kVggMeans{1, {123.68F, 116.78F, 103.94F}};

constexpr TrainingDefaults sized(int side, Normalization normalization,
                                 float nms = kUsualNmsThreshold) {
  return {.normalization = normalization, .size = {side, side}, .nmsThreshold = nms};
}

constexpr TrainingDefaults mediaPipe(Normalization normalization) {
  return {.resize = Resize::Letterbox,
          .normalization = normalization,
          .padding = 0,
          .nmsThreshold = 0.3F};
}

/// For a model that expects one person or hand, undistorted, in its middle.
constexpr TrainingDefaults subject(Normalization normalization, CropSpec crop) {
  return {.resize = Resize::Letterbox,
          .normalization = normalization,
          .padding = 0,
          .size = {256, 256},
          .crop = crop};
}

constexpr TrainingDefaults ssd(float nms) {
  TrainingDefaults defaults = sized(300, kMinusOneToOne, nms);
  defaults.cocoClasses = kCocoIds - 1;
  return defaults;
}

constexpr TrainingDefaults kUnknown{.normalization = std::nullopt};
constexpr TrainingDefaults kYolo{.resize = Resize::Letterbox};
constexpr TrainingDefaults kDetr{.normalization = kImageNet, .edges = {800, 1333}};
constexpr TrainingDefaults kQualcomm{
    .resize = Resize::LetterboxTopLeft, .padding = 0, .nmsThreshold = 0.5F};
constexpr TrainingDefaults kTiled{.resize = Resize::Tiles, .size = {256, 256}};
constexpr TrainingDefaults kEast{
    .resize = Resize::LetterboxTopLeft, .normalization = kVggMeans, .padding = 0};
constexpr TrainingDefaults kCrnn{
    .normalization = kMinusOneToOne, .size = {100, 32}, .crop = {Align::Text}};
constexpr TrainingDefaults kLprNet{.normalization = kMinusOneToOne,
                                   .order = ChannelOrder::Bgr,
                                   .size = {94, 24},
                                   .crop = {Align::Text}};
constexpr TrainingDefaults kEasyOcr{.resize = Resize::Line,
                                    .normalization = kMinusOneToOne,
                                    .padding = 127.5F,
                                    .crop = {Align::Text}};
constexpr TrainingDefaults kPaddleDetector{
    .normalization = kImageNet, .order = ChannelOrder::Bgr, .edges = {960, 960, 32, Rule::Shrink}};
constexpr TrainingDefaults kPaddleDirection{.resize = Resize::Line,
                                            .normalization = kMinusOneToOne,
                                            .order = ChannelOrder::Bgr,
                                            .padding = 127.5F,
                                            .size = {192, 48},
                                            .crop = {Align::Text}};
constexpr TrainingDefaults kPaddleReader{.resize = Resize::Line,
                                         .normalization = kMinusOneToOne,
                                         .order = ChannelOrder::Bgr,
                                         .padding = 127.5F,
                                         .size = {320, 48},
                                         .edges = {320, 3200, 32, Rule::Line},
                                         .crop = {Align::Text},
                                         .labelFile = "ppocr_keys_v1.txt"};
constexpr TrainingDefaults kWav2Vec{
    .sound = SoundSpec{.windowSeconds = 15, .overlap = 0.3F, .standardize = true},
    .labelFile = "vocab.json"};

constexpr std::array kFamilies{
    // Boxes
    Family{"yolov8", Task::Detection, "[1,4+C,N] or [1,N,4+C]", matchYoloV8, kYolo},
    Family{"yolov8", Task::Detection, "[1,4,N] and [1,C,N]", matchSplitYoloV8, kYolo},
    Family{"yolov8", Task::Detection, kThreeLists, matchBoxesScoresClasses, kYolo},
    Family{"yolov5", Task::Detection, "[1,N,5+C] with three anchors a cell", matchYoloV5, kYolo},
    Family{"yolov7", Task::Detection, "[K,7]", matchYoloV7EndToEnd, kYolo},
    Family{"yolo-end2end", Task::Detection, "[1,K,6]", matchYoloEndToEnd, kYolo},
    Family{"yolox",
           Task::Detection,
           "[1,N,5+C] with one anchor a cell",
           matchYoloX,
           {Resize::LetterboxTopLeft, kBytes, ChannelOrder::Bgr}},
    Family{"yolo-nas", Task::Detection, "boxes [1,N,4] and scores [1,N,C]", matchBoxesAndScores,
           kYolo},
    Family{"yolo-nas", Task::Detection, kThreeLists, matchBoxesScoresClasses, kYolo, kByName},
    Family{"yolo-nas", Task::Detection, "[1,4+C,N]", matchYoloV8, kYolo, kByName},
    Family{"tinyyolov3", Task::Detection, "[1,2535,5+C] with corners", matchTinyYoloV3,
           sized(416, kBytes, 0.4F), kByName},
    Family{"ssd-mobilenet", Task::Detection, kSsdLists, matchSsd, ssd(0.5F)},
    Family{"mobilenetv2ssd", Task::Detection, kSsdLists, matchSsd, ssd(0.4F), kByName},
    Family{"detr", Task::Detection, "logits [1,Q,C+1] and boxes [1,Q,4]", matchDetr, kDetr},
    Family{"deformable-detr", Task::Detection, kQueries, matchDeformableDetr, kDetr},
    Family{"rf-detr", Task::Detection, kQueries, matchRfDetr, {.normalization = kImageNet}},
    Family{"rt-detr", Task::Detection, kQueries, matchRtDetr, {}},
    Family{"rt-detr",
           Task::Detection,
           "labels [1,K], boxes [1,K,4] and scores [1,K]",
           matchRtDetrDeployed,
           {}},
    Family{"rt-detr", Task::Detection, "[1,Q,6]", matchRtDetrEndToEnd, {}},
    Family{"rt-detr", Task::Detection, "[1,Q,4+C]", matchUltralyticsRtDetr, {}},
    Family{"yolov8-obb", Task::OrientedDetection, "[1,4+C+1,N]", matchYoloV8Obb, kYolo},
    Family{"yolov8-obb", Task::OrientedDetection, "[1,K,7]", matchYoloEndToEndObb, kYolo},

    Family{"owlvit",
           Task::Detection,
           "embeddings [1,N,D+1] and boxes [1,N,4]",
           matchOwlVit,
           {.normalization = kClip, .confidence = 0.1F, .prompted = true},
           kByName},

    // Boxes with keypoints
    Family{"blazeface", Task::Detection, "[1,N,16] and [1,N,1]", matchBlazeFace,
           mediaPipe(kMinusOneToOne)},
    Family{"palmd", Task::Detection, "[1,N,18] and [1,N,1]", matchPalm, mediaPipe(kZeroToOne)},
    Family{"mediapipe-pose", Task::Detection, "[1,N,12] and [1,N,1]", matchBlazePoseDetector,
           mediaPipe(kMinusOneToOne)},
    Family{"qpd", Task::Detection, "maps of 3, 12, 34 and 17 channels", matchQpd, kQualcomm},

    // Masks and maps
    Family{"yolov8-seg", Task::InstanceSegmentation, "[1,4+C+M,N] and M prototypes", matchYoloV8Seg,
           kYolo},
    Family{"yolov8-seg", Task::InstanceSegmentation, "[1,K,6+M] and M prototypes",
           matchYoloEndToEndSeg, kYolo},
    Family{"yolov8-seg", Task::InstanceSegmentation,
           "boxes, scores, coefficients, classes and prototypes", matchSplitYoloV8Seg, kYolo},
    Family{"semantic-segmentation", Task::SemanticSegmentation, kClassMap, matchSemantic, kUnknown},
    Family{"deeplab",
           Task::SemanticSegmentation,
           kClassMap,
           matchDeepLab,
           {.normalization = kMinusOneToOne}},
    Family{"deeplab-argmax", Task::SemanticSegmentation, kClassMap, matchSemantic, {}, kByName},
    Family{"depth", Task::Depth, kOneMap, matchDepth, sized(518, kImageNet)},
    Family{"midas-v2", Task::Depth, kOneMap, matchDepth, sized(256, kZeroToOne), kByName},
    Family{"super-resolution", Task::SuperResolution, kLarger, matchEnlargement, kTiled},
    Family{"srnet", Task::SuperResolution, kLarger, matchEnlargement, kTiled, kByName},

    // Poses
    Family{"yolov8-pose", Task::Pose, "[1,4+C+3K,N]", matchYoloV8Pose, kYolo},
    Family{"yolov8-pose", Task::Pose, "[1,N,6+3K]", matchYoloEndToEndPose, kYolo},
    Family{"movenet", Task::Pose, "[1,1,17,3] or [1,6,56]", matchMoveNet,
           subject(kBytes, {.scale = 1.25F, .fill = true})},
    Family{"movenet",
           Task::Pose,
           "13 heat maps",
           matchMoveNetHeat,
           {.normalization = kMinusOneToOne, .crop = {.scale = 1.25F}}},
    Family{"hrnet", Task::Pose, "a heat map for each keypoint", matchHrNet,
           subject(kZeroToOne, {.scale = 1.25F, .fill = true})},
    Family{"posenet", Task::Pose, "heat maps, offsets and displacements", matchPoseNet,
           subject(kMinusOneToOne, {})},
    Family{"hlandmark", Task::Pose, "[1,63], [1,1], [1,1] and [1,63]", matchHandLandmarks,
           subject(kZeroToOne, {.align = Align::Hand, .fill = true})},
    Family{"mediapipe-pose-landmark", Task::Pose, "[1] and [1,25,4]", matchUpperBodyLandmarks,
           subject(kZeroToOne, {.scale = 1.25F, .fill = true})},
    Family{"mediapipe-pose-landmark", Task::Pose, "[1,195], a score, a mask, heat maps and [1,117]",
           matchBodyLandmarks, subject(kZeroToOne, {.align = Align::Body, .fill = true})},
    Family{"face-mesh", Task::Pose, "468 or 478 points, and a score", matchFaceMesh,
           subject(kZeroToOne, {.align = Align::Face, .scale = 1.35F, .fill = true})},
    Family{"lite-3dmm", Task::Pose, "[1,265]", matchMorphableFace, {}, kByName},

    // Classes
    Family{"classification", Task::Classification, "[1,C]", matchClassifier, kUnknown},
    Family{"mobilenet", Task::Classification, "[1,C]", matchProbabilities, {}, kByName},
    Family{"mobilenet-softmax", Task::Classification, "[1,C]", matchLogits, {}, kByName},
    Family{"inceptionv1", Task::Classification, "[1,C]", matchClassifier, sized(224, kInception),
           kByName},
    Family{"inceptionv2", Task::Classification, "[1,C]", matchClassifier, sized(224, kInception),
           kByName},
    Family{"inceptionv3", Task::Classification, "[1,C]", matchClassifier, sized(299, kInception),
           kByName},
    Family{"inceptionv4", Task::Classification, "[1,C]", matchClassifier, sized(299, kInception),
           kByName},
    Family{"mobilenetv2", Task::Classification, "[1,C]", matchClassifier, sized(224, kInception),
           kByName},
    Family{"resnet50v1", Task::Classification, "[1,C]", matchClassifier, sized(224, kVggMeans),
           kByName},
    Family{"siglip",
           Task::Classification,
           "[1,D]",
           matchSigLip,
           {.normalization = kMinusOneToOne, .prompted = true},
           kByName},

    // Text
    Family{"ppocr-det", Task::TextDetection, "[1,1,H,W]", matchDbNet, kPaddleDetector},
    Family{"easy-ocr-detector", Task::TextDetection, "[1,H,W,2]", matchCraft, kQualcomm},
    Family{"east-textdt", Task::TextDetection, kEastMaps, matchEast, kEast},
    Family{"easy-textdt", Task::TextDetection, kEastMaps, matchEast, kEast, kByName},
    Family{"ppocr-cls", Task::Classification, "[1,2]", matchTextDirection, kPaddleDirection},
    Family{"ppocr-rec", Task::TextRecognition, "[1,T,C]", matchTextLine, kPaddleReader},
    Family{"ocr", Task::TextRecognition, "[1,T,37]", matchCrnn, kCrnn},
    Family{"rosetta", Task::TextRecognition, "[1,T,37]", matchCrnn, kCrnn, kByName},
    Family{"lprnet", Task::TextRecognition, "[C,T]", matchLprNet, kLprNet},
    Family{"ocr-recognizer", Task::TextRecognition, "[1,T,97]", matchEasyOcr, kEasyOcr},

    // Identities
    Family{"embedding",
           Task::Embedding,
           "[1,D]",
           matchEmbedding,
           {.normalization = std::nullopt, .confidence = 0.7F},
           kByName},
    Family{"mobilefacenet",
           Task::Embedding,
           "[1,D]",
           matchFaceEmbedding,
           {.normalization = kMinusOneToOne, .crop = {Align::Face}, .confidence = 0.5F}},
    Family{"osnet",
           Task::Embedding,
           "[1,D]",
           matchPersonEmbedding,
           {.normalization = kImageNet, .size = {128, 256}, .confidence = 0.7F}},
    Family{"qfr", Task::Classification, kQfrVectors, matchQfr, {.confidence = 0.5F}},
    Family{"qfr-softmax", Task::Classification, kQfrVectors, matchQfrLogits, {.confidence = 0.5F}},

    // Sound
    Family{"yamnet",
           Task::AudioClassification,
           "[1,521]",
           matchYamnet,
           {.sound = SoundSpec{.windowSeconds = 0.975F}, .labelFile = "yamnet_class_map.csv"}},
    Family{"audio-classification",
           Task::AudioClassification,
           "[1,C]",
           matchClassifier,
           {.sound = SoundSpec{}}},
    Family{"silero-vad",
           Task::AudioClassification,
           "[1,1] and a state",
           matchVoice,
           {.confidence = 0.5F, .sound = SoundSpec{.windowSeconds = 0.036F, .overlap = 1.0F / 9}}},
    Family{"silero-vad",
           Task::AudioClassification,
           "[1,1] and two states",
           matchEarlyVoice,
           {.confidence = 0.5F, .sound = SoundSpec{.windowSeconds = 0.032F, .overlap = 0}}},
    Family{"wave2vec", Task::SpeechRecognition, "[1,T,C]", matchSpeech, kWav2Vec},

    // Numbers
    Family{"raw", Task::Raw, "anything", matchRaw, kYolo, kByName},
    Family{"tensor", Task::Raw, "anything", matchGestureInputs, {}, kByName},
};

}  // namespace

FamilyMatch Family::explain(const Evidence& evidence) const {
  if (match == nullptr) return matchHead(head, evidence);
  return evidence.hints.head ? FamilyMatch{} : match(evidence);
}

std::span<const Family> families() {
  static const auto* const kAll = [] {  // Models may outlive the statics.
    auto* all = new std::vector<Family>(kFamilies.begin(), kFamilies.end());
    all->insert(all->end(), headFamilies().begin(), headFamilies().end());
    return all;
  }();
  return *kAll;
}

}  // namespace vidette

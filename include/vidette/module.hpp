#pragma once

// The interface of a loadable decoder, libml-postprocess-NAME.so. It needs only C++17, and a module
// links to nothing. The names, the global namespace and the layouts are those of the Qualcomm IM
// SDK, so that a module written for it builds unchanged. docs/decoders.md has an example.
//
// Coordinates run from 0 to 1 over the part of the input that holds the image, without padding.
// Confidences are percentages. Colours are 0xRRGGBBAA.

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size, modernize-avoid-c-arrays)

#include <any>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#define ML_POST_PROCESS_MODULE_NEW_FUNC "NewModule"

enum LogLevel : uint32_t { kError, kWarning, kInfo, kDebug, kTrace, kLog };

using LogCallback = std::function<void(uint32_t level, const char* message)>;

/// Writes to GStreamer's log, in the category vdtmodule, with printf's formats.
#define LOG(logger, level, ...)                          \
  if (logger) {                                          \
    char logLine[1024];                                  \
    std::snprintf(logLine, sizeof logLine, __VA_ARGS__); \
    (logger)(level, logLine);                            \
  }

/// Values of the types int32_t, float, double, bool and std::string reach the results.
using Dictionary = std::unordered_map<std::string, std::any>;

enum TensorType : uint32_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat16,
  kFloat32
};

struct Tensor {
  TensorType type = kUint8;
  std::string name;
  std::vector<uint32_t> dimensions;
  void* data = nullptr;
  float qscale = 1;
  float qoffset = 0;

  Tensor() = default;
  Tensor(TensorType kind, std::string title, std::vector<uint32_t> shape, void* values, float scale,
         float offset)
      : type(kind),
        name(std::move(title)),
        dimensions(std::move(shape)),
        data(values),
        qscale(scale),
        qoffset(offset) {}
};
using Tensors = std::vector<Tensor>;

/// The parameter "input-tensor-region".
struct Region {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;

  Region() = default;
  Region(uint32_t left, uint32_t top, uint32_t across, uint32_t down)
      : x(left), y(top), width(across), height(down) {}
};

/// The parameter "input-tensor-dimensions".
struct Resolution {
  uint32_t width = 0;
  uint32_t height = 0;

  Resolution() = default;
  Resolution(uint32_t across, uint32_t down) : width(across), height(down) {}
};

enum VideoFormat : uint32_t {
  kGRAY8,
  kRGB888,
  kBGR888,
  kARGB8888,
  kXRGB8888,
  kABGR8888,
  kXBGR8888,
  kRGBA8888,
  kRGBX8888,
  kBGRA8888,
  kBGRX8888
};

struct Plane {
  uint8_t* data = nullptr;
  uint32_t offset = 0;
  uint32_t stride = 0;
  size_t size = 0;

  Plane() = default;
  Plane(uint8_t* bytes, uint32_t start, uint32_t rowBytes, size_t length)
      : data(bytes), offset(start), stride(rowBytes), size(length) {}
};
using Planes = std::vector<Plane>;

struct VideoFrame {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t bits = 0;
  uint32_t n_components = 0;
  VideoFormat format = kGRAY8;
  Planes planes;

  VideoFrame() = default;
  VideoFrame(uint32_t across, uint32_t down, uint32_t depth, uint32_t components, VideoFormat kind,
             Planes pixels)
      : width(across),
        height(down),
        bits(depth),
        n_components(components),
        format(kind),
        planes(std::move(pixels)) {}
};

struct ImageClassification {
  std::string name;
  float confidence = 0;
  std::optional<uint32_t> color;
  std::optional<Dictionary> xtraparams;

  ImageClassification() = default;
  ImageClassification(std::string label, float score) : name(std::move(label)), confidence(score) {}
};
using ImageClassifications = std::vector<ImageClassification>;
using ImageClassPrediction = std::vector<ImageClassifications>;

struct AudioClassification {
  std::string name;
  float confidence = 0;
  std::optional<uint32_t> color;
  std::optional<Dictionary> xtraparams;

  AudioClassification() = default;
  AudioClassification(std::string label, float score) : name(std::move(label)), confidence(score) {}
};
using AudioClassifications = std::vector<AudioClassification>;
using AudioClassPrediction = std::vector<AudioClassifications>;

struct Keypoint {
  std::string name;
  float x = 0;
  float y = 0;
  float confidence = 0;
  std::optional<uint32_t> color;

  Keypoint() = default;
  Keypoint(std::string label, float across, float down, float score)
      : name(std::move(label)), x(across), y(down), confidence(score) {}
};
using Keypoints = std::vector<Keypoint>;

struct KeypointLink {
  Keypoint l_kp;
  Keypoint r_kp;
  std::optional<uint32_t> color;

  KeypointLink(Keypoint from, Keypoint to) : l_kp(std::move(from)), r_kp(std::move(to)) {}
};
using KeypointLinks = std::vector<KeypointLink>;

struct PoseEstimation {
  std::string name;
  float confidence = 0;
  Keypoints keypoints;
  std::optional<KeypointLinks> links;
  std::optional<Dictionary> xtraparams;

  PoseEstimation() = default;
  PoseEstimation(std::string label, float score, Keypoints points)
      : name(std::move(label)), confidence(score), keypoints(std::move(points)) {}
};
using PoseEstimations = std::vector<PoseEstimation>;
using PosePrediction = std::vector<PoseEstimations>;

struct ObjectDetection {
  std::string name;
  float confidence = 0;
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
  std::optional<uint32_t> color;
  std::optional<Keypoints> landmarks;
  std::optional<Dictionary> xtraparams;

  ObjectDetection() = default;
  ObjectDetection(std::string label, float score, float x1, float y1, float x2, float y2)
      : name(std::move(label)), confidence(score), left(x1), top(y1), right(x2), bottom(y2) {}
};
using ObjectDetections = std::vector<ObjectDetection>;
using DetectionPrediction = std::vector<ObjectDetections>;

/// One label and one colour for each cell, row by row.
struct Segmentation {
  std::vector<std::string> labels;
  std::vector<uint32_t> colors;
  uint32_t n_rows = 0;
  uint32_t n_columns = 0;
  std::optional<Dictionary> xtraparams;
};
using Segmentations = std::vector<Segmentation>;

struct DepthMap {
  std::vector<double> values;
  std::vector<uint32_t> colors;
  uint32_t n_rows = 0;
  uint32_t n_columns = 0;
  std::optional<Dictionary> xtraparams;
};
using DepthMaps = std::vector<DepthMap>;

/// Each worker has an instance of its own.
class IModule {
 public:
  virtual ~IModule() = default;

  /// JSON: its `type`, and the `tensors` that it accepts.
  virtual std::string Caps() = 0;
  /// Called once. Either argument may be empty.
  virtual bool Configure(const std::string& labels_file, const std::string& json_settings) = 0;
  /// Called for each batch item. `output` holds an empty vector of the type's results, a VideoFrame
  /// for super-resolution, or allocated Tensors.
  virtual bool Process(const Tensors& tensors, Dictionary& mlparams, std::any& output) = 0;
};

/// What a module defines. The caller deletes the result.
extern "C" __attribute__((visibility("default"))) IModule* NewModule(LogCallback logger);

// NOLINTEND(readability-identifier-naming, performance-enum-size, modernize-avoid-c-arrays)

#include "model/model_file.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"

namespace vidette {
namespace {

struct ForeignFormat {
  std::string_view extensions;  ///< Each between spaces.
  std::string_view advice;
};

constexpr std::array kForeignFormats{
    ForeignFormat{" .pt .pth .ckpt .torchscript .safetensors ",
                  "a PyTorch checkpoint, which only PyTorch can run. Export it to ONNX: for "
                  "Ultralytics, 'yolo export model=FILE format=onnx'; else torch.onnx.export."},
    ForeignFormat{" .caffemodel .prototxt ",
                  "a Caffe model, which no backend reads. Convert it to ONNX with caffe2onnx."},
    ForeignFormat{" .engine .trt .plan ",
                  "a TensorRT engine, which no backend reads. Give the ONNX file that it was "
                  "built from, with the device 'tensorrt'."},
    ForeignFormat{" .h5 .keras ",
                  "a Keras model, which no backend reads. Export it to ONNX with tf2onnx."},
    ForeignFormat{" .weights .cfg ",
                  "a Darknet model, which no backend reads. Convert it to ONNX first."},
};

}  // namespace

void refuseNonModel(const std::filesystem::path& path) {
  requireFile(path, "model");
  const std::string start = lowercase(readStart(path, 64));
  if (start.empty()) fail("the model ", path.string(), " is an empty file");
  if (start.starts_with("version https://git-lfs")) {
    fail(path.string(), " is a Git LFS pointer, not the model. Run 'git lfs pull' to fetch it.");
  }
  if (trim(start).starts_with("<!doctype html") || trim(start).starts_with("<html")) {
    fail(path.string(), " is a web page, not a model. Download the raw file.");
  }
  const std::string extension = " " + lowercase(path.extension().string()) + " ";
  for (const ForeignFormat& format : kForeignFormats) {
    if (format.extensions.find(extension) != std::string_view::npos) {
      fail(path.string(), " is ", format.advice);
    }
  }
}

}  // namespace vidette

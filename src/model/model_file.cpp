#include "model/model_file.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

struct ForeignFormat {
  std::string_view extensions;  ///< Each between spaces.
  std::string_view advice;
};

constexpr std::array kForeignFormats{
    ForeignFormat{" .pt .pth .ckpt .torchscript .safetensors ",
                  "a PyTorch checkpoint, which only PyTorch can run. Export it to ONNX: with "
                  "'vidette models export' for Ultralytics, Hugging Face and timm, else with "
                  "torch.onnx.export."},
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

void refuseOldIr(const fs::path& path) {
  const std::string start = readStart(path, 4096);
  const std::size_t net = start.find("<net ");
  const std::size_t key = start.find(" version=\"", net);
  if (net == std::string::npos || key == std::string::npos) return;
  constexpr int kOldestRead = 10;
  const std::string_view number = split(std::string_view(start).substr(key), '"')[1];
  if (parseNumber(number).value_or(kOldestRead) >= kOldestRead) return;
  fail(path.string(), " is of OpenVINO's IR version ", number, ", and OpenVINO now reads only ",
       kOldestRead,
       " and later. Download a newer release of the model, or convert its source again.");
}

void refuseNonModel(const fs::path& path) {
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
  if (extension == " .xml ") refuseOldIr(path);
  for (const ForeignFormat& format : kForeignFormats) {
    if (format.extensions.find(extension) != std::string_view::npos) {
      fail(path.string(), " is ", format.advice);
    }
  }
}

fs::path modelIn(const fs::path& folder) {
  if (fs::exists(folder / "saved_model.pb")) return folder;
  if (fs::exists(folder / "onnx/model.onnx")) return folder / "onnx/model.onnx";
  std::vector<std::string> models;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (formatOf(file) != ModelFormat::Onnx || file.extension() == ".onnx") models.push_back(file);
  }
  if (models.size() == 1) return models.front();
  std::ranges::sort(models);
  fail("the model ", folder.string(), " is a folder with ",
       models.empty() ? "no model in it" : "several: " + join(models));
}

}  // namespace

ModelFormat formatOf(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".vdtm") return ModelFormat::Compiled;
  if (fs::is_directory(path))
    return fs::exists(path / "saved_model.pb") ? ModelFormat::OpenVinoOnly : ModelFormat::Onnx;
  if (extension == ".tflite" || readStart(path, 8).ends_with("TFL3")) return ModelFormat::Tflite;
  return extension == ".xml" || extension == ".pb" || extension == ".pdmodel"
             ? ModelFormat::OpenVinoOnly
             : ModelFormat::Onnx;
}

std::vector<std::string> backendsFor(ModelFormat format) {
  if (format == ModelFormat::Onnx) return {"onnxruntime", "openvino"};
  if (format == ModelFormat::Tflite) return {"litert", "openvino"};
  return {"openvino"};
}

fs::path manifestOf(const fs::path& compiled) {
  return compiled.string() + ".manifest.json";
}

std::vector<fs::path> weightFilesOf(const fs::path& model) {
  if (formatOf(model) == ModelFormat::OpenVinoOnly)
    return {fs::path(model).replace_extension(".bin"),
            fs::path(model).replace_extension(".pdiparams")};
  const Owned<GMappedFile, g_mapped_file_unref> file(
      g_mapped_file_new(model.c_str(), FALSE, nullptr));
  if (!file || formatOf(model) != ModelFormat::Onnx) return {};
  std::string_view rest(g_mapped_file_get_contents(file.get()),
                        g_mapped_file_get_length(file.get()));
  // ONNX names such a file in an entry with this key, which Protocol Buffers writes in one way.
  constexpr std::string_view kEntry = "\x0A\x08location\x12";
  std::set<fs::path> files;
  while (const void* found = memmem(rest.data(), rest.size(), kEntry.data(), kEntry.size())) {
    rest = {static_cast<const char*>(found) + kEntry.size(), rest.end()};
    if (rest.size() < 2) break;
    const auto first = static_cast<std::uint8_t>(rest[0]);
    const std::size_t length =
        first < 128 ? first : first - 128 + 128 * static_cast<std::uint8_t>(rest[1]);
    files.insert(model.parent_path() / rest.substr(first < 128 ? 1 : 2, length));
  }
  return {files.begin(), files.end()};
}

fs::path modelAt(const fs::path& path) {
  if (fs::is_directory(path)) {
    // Without a slash at its end, so that it has a name.
    const fs::path found = modelIn((path / "").parent_path());
    return fs::is_directory(found) ? found : modelAt(found);
  }
  refuseNonModel(path);
  return path.filename() == "saved_model.pb" ? fs::absolute(path).parent_path() : path;
}

}  // namespace vidette

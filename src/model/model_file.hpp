#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace vidette {

enum class ModelFormat : std::uint8_t {
  Onnx,
  Tflite,
  OpenVinoOnly,  ///< OpenVINO IR, TensorFlow and Paddle.
  Compiled,      ///< Written by `vidette compile`.
};

ModelFormat formatOf(const std::filesystem::path& path);
/// The backends that read a format, in the order to try them. For Compiled, its manifest says.
std::vector<std::string> backendsFor(ModelFormat format);
std::filesystem::path manifestOf(const std::filesystem::path& compiled);

/// The other files that a runtime may take a model's weights from.
std::vector<std::filesystem::path> weightFilesOf(const std::filesystem::path& model);

/// The model that a path means: itself, or the one in an export's folder. Throws, with advice, for
/// the files that people mistake for a model that can be run.
std::filesystem::path modelAt(const std::filesystem::path& path);

}  // namespace vidette

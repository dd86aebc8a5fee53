#pragma once

#include <filesystem>
#include <string>

namespace vidette {

/// A kind of annotated output, chosen by the file's extension.
struct OutputFormat {
  const char* extension;
  const char* writer;  ///< The muxer, or the image encoder.
  bool still;
};

/// Null for an extension that cannot be written.
const OutputFormat* outputFormatOf(const std::filesystem::path& path);
/// Such as ".jpg, .png".
std::string outputExtensions(bool still);

/// Where pictures and labels are exported to.
struct DatasetPlace {
  bool yolo = false;  ///< Else COCO's format.
  std::filesystem::path folder{};

  /// Reads "coco:DIR" or "yolo:DIR". Throws UsageError.
  static DatasetPlace of(const std::string& text);
};

}  // namespace vidette

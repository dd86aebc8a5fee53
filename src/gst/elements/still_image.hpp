#pragma once

#include <filesystem>
#include <vector>

namespace vidette {

/// How to decode one kind of image file, which is read into a single buffer.
struct StillFormat {
  const char* caps;
  std::vector<const char*> elements;
};

/// By the file's content, not its name. Null for anything else.
const StillFormat* stillFormatOf(const std::filesystem::path& path);

/// GStreamer's decoder takes the memory for whatever size a header claims.
void refuseHugePng(const std::filesystem::path& path);

}  // namespace vidette

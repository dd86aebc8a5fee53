#include "streaming/media_formats.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace vidette {
namespace {

constexpr std::array kOutputFormats{
    OutputFormat{".mp4", "mp4mux", false},      OutputFormat{".mov", "qtmux", false},
    OutputFormat{".mkv", "matroskamux", false}, OutputFormat{".jpg", "jpegenc", true},
    OutputFormat{".jpeg", "jpegenc", true},     OutputFormat{".png", "pngenc", true},
};

constexpr std::array kMediaExtensions{
    ".264",  ".265", ".3gp",  ".asf",  ".avi", ".bmp",  ".flv",  ".h264", ".h265", ".heic", ".hevc",
    ".jpeg", ".jpg", ".m2ts", ".m4v",  ".mkv", ".mov",  ".mp4",  ".mpeg", ".mpg",  ".mts",  ".mxf",
    ".ogv",  ".png", ".tif",  ".tiff", ".ts",  ".webm", ".webp", ".wmv",  ".y4m"};

}  // namespace

const OutputFormat* outputFormatOf(const std::filesystem::path& path) {
  const auto* found = std::ranges::find(kOutputFormats, lowercase(path.extension().string()),
                                        &OutputFormat::extension);
  return found != kOutputFormats.end() ? found : nullptr;
}

std::string outputExtensions(bool still) {
  std::vector<std::string> extensions;
  for (const OutputFormat& format : kOutputFormats) {
    if (format.still == still) extensions.emplace_back(format.extension);
  }
  return join(extensions);
}

bool hasSoundExtension(const std::filesystem::path& path) {
  constexpr std::array kExtensions{".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3",
                                   ".oga", ".ogg", ".opus", ".wav",  ".wma"};
  return std::ranges::count(kExtensions, lowercase(path.extension().string())) > 0;
}

bool hasMediaExtension(const std::filesystem::path& path) {
  return std::ranges::count(kMediaExtensions, lowercase(path.extension().string())) > 0;
}

}  // namespace vidette

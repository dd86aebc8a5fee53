#include "job/output_formats.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::array kOutputFormats{
    OutputFormat{".mp4", "mp4mux", false},      OutputFormat{".mov", "qtmux", false},
    OutputFormat{".mkv", "matroskamux", false}, OutputFormat{".jpg", "jpegenc", true},
    OutputFormat{".jpeg", "jpegenc", true},     OutputFormat{".png", "pngenc", true},
};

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

}  // namespace vidette

#include "job/output_formats.hpp"

#include <algorithm>
#include <array>

#include "util/fail.hpp"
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

DatasetPlace DatasetPlace::of(const std::string& text) {
  const std::string format = lowercase(text.substr(0, text.find(':') + 1));
  if ((format != "coco:" && format != "yolo:") || text.size() == format.size())
    fail<UsageError>("cannot export to '", excerpt(text), "'; expected coco:DIR or yolo:DIR");
  return {format == "yolo:", text.substr(format.size())};
}

}  // namespace vidette

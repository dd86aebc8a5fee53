#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "media/ffmpeg/orientation.hpp"
#include "media/ffmpeg/still_image.hpp"

namespace vidette::libav {
namespace {

class TiffFile {
 public:
  explicit TiffFile(const std::string& path) {
    const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepMessage, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keepMessage, nullptr);
    constexpr tmsize_t kMaxStripBytes = tmsize_t{1} << 30;
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxStripBytes);
    // Not mapped: a file that shrinks under a mapping ends the process.
    tiff_.reset(TIFFOpenExt(path.c_str(), "rm", options.get()));
    require(tiff_ != nullptr);
  }

  TIFF* get() const { return tiff_.get(); }

  template <typename Number>
  Number field(std::uint32_t tag) const {
    Number value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  void require(bool success) const {
    if (!success) fail("the TIFF is cut short, damaged or of a rare kind (", error_, ")");
  }

 private:
  static int keepMessage(TIFF* /*tiff*/, void* text, const char* /*module*/, const char* format,
                         va_list arguments) {
    if (text == nullptr) return 1;
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    *static_cast<std::string*>(text) = message.data();
    return 1;
  }

  std::string error_;
  Owned<TIFF, TIFFClose> tiff_;
};

/// The samples of a picture with one channel, from strips or tiles.
template <typename Sample>
std::vector<float> samplesIn(const TiffFile& file, std::size_t width, std::size_t height) {
  const bool tiled = TIFFIsTiled(file.get()) != 0;
  const std::size_t across = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
  const std::size_t down =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::size_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
  checkSize(static_cast<std::int64_t>(across), static_cast<std::int64_t>(down));
  std::vector<Sample> block(across * down);
  std::vector<float> samples(width * height);
  std::uint32_t index = 0;
  for (std::size_t top = 0; top < height; top += down) {
    for (std::size_t left = 0; left < width; left += across) {
      const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      file.require(read(file.get(), index++, block.data(),
                        static_cast<tmsize_t>(block.size() * sizeof(Sample))) >= 0);
      for (std::size_t y = 0; y < std::min(down, height - top); ++y)
        std::copy_n(&block[y * across], std::min(across, width - left),
                    &samples[(top + y) * width + left]);
    }
  }
  return samples;
}

/// Null if the samples are of another kind. The library's own conversion keeps only 8 bits.
Frame deepGrayIn(const TiffFile& file, std::uint32_t width, std::uint32_t height) {
  const auto bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const auto kind = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto meaning = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  if (file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) != 1 || meaning > PHOTOMETRIC_MINISBLACK ||
      (bits != 16 && bits != 32) || (bits == 16 && kind == SAMPLEFORMAT_IEEEFP))
    return nullptr;
  Frame frame = makeFrame(AV_PIX_FMT_GRAY16, width, height);
  auto* read = bits == 16 ? samplesIn<std::uint16_t> : samplesIn<std::uint32_t>;
  if (kind == SAMPLEFORMAT_INT)
    read = bits == 16 ? samplesIn<std::int16_t> : samplesIn<std::int32_t>;
  if (kind == SAMPLEFORMAT_IEEEFP) read = samplesIn<float>;
  const std::vector<float> samples = read(file, width, height);

  float least = 0;
  float scale = 1;
  if (read != samplesIn<std::uint16_t>) {
    // Such as temperatures. They have no white, so they are made a narrow range, to be stretched.
    constexpr float kNarrow = 16000;
    least = INFINITY;
    float most = -INFINITY;
    for (const float sample : samples) {
      if (!std::isfinite(sample)) continue;
      least = std::min(least, sample);
      most = std::max(most, sample);
    }
    scale = kNarrow / (most - least);
  }
  for (std::size_t y = 0; y < height; ++y) {
    auto* row = rowOf<std::uint16_t>(*frame, static_cast<int>(y));
    for (std::size_t x = 0; x < width; ++x) {
      const float level = (samples[y * width + x] - least) * scale;
      row[x] = std::isfinite(level) ? static_cast<std::uint16_t>(level) : 0;
      if (meaning == PHOTOMETRIC_MINISWHITE) row[x] = UINT16_MAX - row[x];
    }
  }
  return frame;
}

Frame colorsIn(const TiffFile& file, std::uint32_t width, std::uint32_t height, int orientation) {
  Frame frame = makeFrame(AV_PIX_FMT_0BGR32, width, height);
  // Asked for the file's own orientation, it turns nothing. It fills wider rows from their start.
  file.require(TIFFReadRGBAImageOriented(file.get(), frame->linesize[0] / 4, height,
                                         rowOf<std::uint32_t>(*frame, 0), orientation, 1) != 0);
  return frame;
}

}  // namespace

Decoded decodeTiff(const std::string& path, const Notify& notify) {
  const TiffFile file(path);
  if ((file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0)
    fail("it starts with a preview, as a camera's raw file does. Develop it into an image first.");
  const auto width = file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const auto orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION);
  Frame frame = deepGrayIn(file, width, height);
  if (!frame) frame = colorsIn(file, width, height, orientation);
  if (const tdir_t pages = TIFFNumberOfDirectories(file.get()); pages > 1)
    notify(concat("only the first of its ", pages, " pages is read"));
  return {std::move(frame), orientationOfTag(orientation)};
}

}  // namespace vidette::libav

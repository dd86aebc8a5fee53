#include "outputs/contact_sheet.hpp"

#include <utility>

#include "core/jpeg.hpp"
#include "draw/typesetter.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr int kTileGap = 8;
constexpr int kCaptionSize = 14;
constexpr int kCaptionLine = 20;
constexpr Size kTileStep{ContactSheet::kPictureSize.width + kTileGap,
                         ContactSheet::kPictureSize.height + 2 * kCaptionLine + kTileGap};

/// The end of a path says the most.
std::string captionFor(const std::string& name) {
  constexpr std::ptrdiff_t kMostLetters = 32;
  const std::vector<std::string> letters = charactersOf(validUtf8(name));
  if (std::ssize(letters) <= kMostLetters) return name;
  return "..." + join({letters.end() - kMostLetters, letters.end()}, "");
}

void drawTile(const ImageView& page, int x, int y, const ContactSheet::Tile& tile,
              Typesetter& typesetter) {
  const auto [roomWidth, roomHeight] = ContactSheet::kPictureSize;
  const auto [width, height] = tile.picture.size;
  const std::ptrdiff_t rowBytes = std::ptrdiff_t{3} * width;
  for (int row = 0; row < height; ++row)
    std::copy_n(&tile.picture.rgb[row * rowBytes], rowBytes,
                page.components[0].at(x + (roomWidth - width) / 2, y + roomHeight - height + row));
  Canvas canvas(page);
  y += roomHeight;
  canvas.fill({x, y, roomWidth, 2 * kCaptionLine},
              tile.alarming ? Triple{190, 20, 20} : Triple{60, 60, 60});
  canvas.shade(*typesetter.render(captionFor(tile.name), kCaptionSize), x + 4, y, 255);
  canvas.shade(*typesetter.render(tile.remark, kCaptionSize), x + 4, y + kCaptionLine, 255);
}

}  // namespace

void ContactSheet::add(std::vector<Tile> tiles) {
  const std::scoped_lock lock(mutex_);
  for (Tile& tile : tiles) {
    tiles_.push_back(std::move(tile));
    if (std::ssize(tiles_) == std::ptrdiff_t{kColumns} * kRows) writePage();
  }
}

void ContactSheet::flush() {
  const std::scoped_lock lock(mutex_);
  if (!tiles_.empty()) writePage();
}

void ContactSheet::writePage() {
  const std::vector<Tile> tiles = std::exchange(tiles_, {});
  const int count = static_cast<int>(tiles.size());
  const Size size{std::min(count, kColumns) * kTileStep.width + kTileGap,
                  (count + kColumns - 1) / kColumns * kTileStep.height + kTileGap};
  std::vector<std::uint8_t> rgb(std::size_t{3} * size.width * size.height, 24);
  Typesetter typesetter;
  for (int i = 0; i < count; ++i)
    drawTile(ImageView::packed(rgb.data(), size, 3), kTileGap + i % kColumns * kTileStep.width,
             kTileGap + i / kColumns * kTileStep.height, tiles[i], typesetter);
  std::filesystem::path path = path_;
  if (++page_ > 1)
    path.replace_filename(concat(path_.stem().string(), "-", page_, path_.extension().string()));
  writeWholeFile(path, encodeJpeg(rgb, size));
}

}  // namespace vidette

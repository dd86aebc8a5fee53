#include "core/grids.hpp"

namespace vidette {
namespace {

template <typename FillRow>
Bitmap rasterize(Rect rect, Size frame, const FillRow& fillRow) {
  rect = intersection(rect, Rect::of(frame));
  Bitmap bitmap{rect,
                std::vector<std::uint8_t>(static_cast<std::size_t>(rect.width) * rect.height)};
  for (int y = 0; y < rect.height; ++y) {
    fillRow(rect.x, rect.y + y, rect.width,
            bitmap.pixels.data() + static_cast<std::ptrdiff_t>(y) * rect.width);
  }
  return bitmap;
}

/// Five bits a character, lowest first, with a sixth that says whether more follow.
void appendCount(std::int64_t count, std::string& text) {
  for (bool more = true; more;) {
    const std::int64_t bits = count & 0x1F;
    count >>= 5;
    more = count != ((bits & 0x10) != 0 ? -1 : 0);
    text += static_cast<char>('0' + bits + (more ? 0x20 : 0));
  }
}

}  // namespace

Bitmap maskPixels(const Object& object, Size frame) {
  const GridSampler sampler(object.mask);
  return rasterize(rounded(boundsOf(cornersOf(object.box, object.angle))), frame,
                   [&](int x, int y, int count, std::uint8_t* row) {
                     sampler.smooth(x, y, count, [&](int i, float value) { row[i] = value > 0; });
                   });
}

Bitmap classPixels(const Segmentation& segmentation, std::size_t index, Size frame) {
  const GridSampler sampler(segmentation.cells);
  return rasterize(covering(boundsOf(segmentation.cells)), frame,
                   [&](int x, int y, int count, std::uint8_t* row) {
                     sampler.nearest(x, y, count,
                                     [&](int i, std::uint16_t cell) { row[i] = cell == index; });
                   });
}

std::string runLengths(const Bitmap& bitmap, Size frame) {
  // Runs go down the columns, and alternate between 0 and 1.
  std::vector<std::int64_t> runs{0};
  const auto extend = [&](bool set, std::int64_t length) {
    if (length > 0 && set != (runs.size() % 2 == 0)) runs.push_back(0);
    runs.back() += length;
  };
  const Rect& rect = bitmap.rect;
  std::int64_t done = 0;
  for (std::int64_t x = 0; x < rect.width; ++x) {
    const std::int64_t start = (rect.x + x) * frame.height + rect.y;
    extend(false, start - done);
    for (std::int64_t y = 0; y < rect.height; ++y)
      extend(bitmap.pixels[y * rect.width + x] != 0, 1);
    done = start + rect.height;
  }
  extend(false, std::int64_t{frame.width} * frame.height - done);

  std::string text;
  for (std::size_t i = 0; i < runs.size(); ++i)
    appendCount(runs[i] - (i > 2 ? runs[i - 2] : 0), text);
  return text;
}

}  // namespace vidette

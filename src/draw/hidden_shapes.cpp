#include "draw/hidden_shapes.hpp"

#include "core/grids.hpp"
#include "core/objects.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// The most cells along a side that a shape is worked out with.
constexpr int kFinestShape = 1024;

/// Sets each cell that is within `reach` of a set one, along rows or along columns.
void dilate(std::vector<std::uint8_t>& cells, Size size, int reach, bool alongRows) {
  const int length = alongRows ? size.width : size.height;
  const std::ptrdiff_t step = alongRows ? 1 : size.width;
  const std::ptrdiff_t lineStep = alongRows ? size.width : 1;
  std::vector<int> sums(length + 1);
  for (int line = 0; line < (alongRows ? size.height : size.width); ++line) {
    std::uint8_t* first = &cells[line * lineStep];
    for (int i = 0; i < length; ++i) sums[i + 1] = sums[i] + first[i * step];
    for (int i = 0; i < length; ++i)
      first[i * step] = sums[std::min(i + reach + 1, length)] > sums[std::max(i - reach, 0)];
  }
}

/// The smallest rectangle around the cells that are set.
Rect boundsOfCells(const std::vector<std::uint8_t>& cells, Size size) {
  int left = size.width;
  int top = size.height;
  int right = 0;
  int bottom = 0;
  auto cell = cells.begin();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (*cell++ == 0) continue;
      left = std::min(left, x);
      top = std::min(top, y);
      right = std::max(right, x + 1);
      bottom = y + 1;
    }
  }
  return {left, top, right - left, bottom - top};
}

/// Its box is empty if no cell is set.
Secret secretOfCells(std::vector<std::uint8_t> cells, Size size, const Mapping& place,
                     bool blocks) {
  const Rect set = boundsOfCells(cells, size);
  Grid<std::uint8_t> shape = gridOver(Rect::of(size).box(), size, std::move(cells));
  layGrid(shape, place);
  return {.box = set.empty() ? Box{} : place(set.box()), .blocks = blocks, .shape = shape};
}

Secret secretOfArea(const std::string& text, const Scene& scene, const HidingStyle& style) {
  const Size shown = uprightSize(scene.size, scene.orientation);
  const Size given{shown.width / style.enlargement, shown.height / style.enlargement};
  std::vector<Point> corners = outlineOfArea(text).in(given);
  for (Point& corner : corners) corner = Mapping::scaling(given, shown)(corner);
  const Box bounds = boundsOf(corners);

  const int side = (std::max(shown.width, shown.height) + kFinestShape - 1) / kFinestShape;
  const Size size{(shown.width + side - 1) / side, (shown.height + side - 1) / side};
  const Mapping toShown{.xx = 1.0 * side, .yy = 1.0 * side};
  // So that no pixel of the polygon falls between the cells, or those of a ShapeCover.
  const float reach = 3.0F * static_cast<float>(side);
  const Box near = boxAround(bounds.center(), bounds.width + 2 * reach, bounds.height + 2 * reach);
  std::vector<std::uint8_t> cells;
  bool meets = false;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Point center = toShown(Rect{x, y, 1, 1}.box().center());
      const float distance = holds(near, center) ? distanceOutside(corners, center) : INFINITY;
      cells.push_back(distance <= reach);
      meets = meets || distance < static_cast<float>(side) / 2;
    }
  }
  if (!meets)
    fail("the area to hide '", excerpt(text), "' lies outside the ", given.width, "x", given.height,
         " picture");
  const Mapping toStored = Mapping::toUpright(scene.orientation, scene.size).inverse();
  return secretOfCells(std::move(cells), size, toShown.then(toStored), style.prefersBlocks());
}

}  // namespace

void addSecretsOfMap(const Segmentation& map, const HidingStyle& style,
                     std::vector<Secret>& secrets) {
  const Size size = map.cells.size;
  for (std::size_t index = 0; index < map.classes.size() && !map.cells.empty(); ++index) {
    const bool blocks = isOneOf(map.classes[index], style.pixelate);
    if (!blocks && !isOneOf(map.classes[index], style.blur)) continue;
    std::vector<std::uint8_t> cells(map.cells.values->size());
    std::ranges::transform(*map.cells.values, cells.begin(),
                           [&](std::uint16_t cell) { return cell == index; });
    // A map's edges are as rough as its cells, whatever the size of the thing.
    const int reach = 1 + static_cast<int>(style.margin / 10 * std::max(size.width, size.height));
    for (const bool alongRows : {true, false}) dilate(cells, size, reach, alongRows);
    Secret secret = secretOfCells(std::move(cells), size, toFrame(map.cells), blocks);
    if (secret.box.area() > 0) secrets.push_back(std::move(secret));
  }
}

Outline outlineOfArea(const std::string& text) {
  return {text, false, concat("the area to hide '", excerpt(text), "'")};
}

void FixedAreas::addTo(std::vector<Secret>& secrets, const Scene& scene, const HidingStyle& style) {
  if (scene.size != size_ || scene.orientation != orientation_) {
    std::vector<Secret> laid;
    for (const std::string& text : style.areas) laid.push_back(secretOfArea(text, scene, style));
    secrets_ = std::move(laid);
    size_ = scene.size;
    orientation_ = scene.orientation;
  }
  secrets.insert(secrets.end(), secrets_.begin(), secrets_.end());
}

ShapeCover::ShapeCover(const std::vector<Secret>& secrets, bool blocks, Size frame) {
  while (std::max(frame.width, frame.height) >> shift_ > kFinestShape) ++shift_;
  const Size size{((frame.width - 1) >> shift_) + 1, ((frame.height - 1) >> shift_) + 1};
  columns_ = size.width;
  const Mapping toCells{.xx = 1.0 / cellSide(), .yy = 1.0 / cellSide()};
  for (const Secret& secret : secrets) {
    if (secret.shape.empty() || secret.blocks != blocks) continue;
    cells_.resize(static_cast<std::size_t>(size.width) * size.height);
    Grid<std::uint8_t> shape = secret.shape;
    layGrid(shape, toFrame(shape).then(toCells));
    const GridSampler sampler(shape);
    const Rect rect = covering(intersection(toCells(secret.box), Rect::of(size).box()));
    for (int y = rect.y; y < rect.bottom() && !rect.empty(); ++y) {
      std::uint8_t* row = &cells_[static_cast<std::size_t>(y) * columns_ + rect.x];
      sampler.nearest(rect.x, y, rect.width, [&](int i, std::uint8_t set) { row[i] |= set; });
    }
  }
  if (cells_.empty()) return;
  // The centre of a cell that reaches past an odd side lies beyond a shape's grid.
  for (std::size_t end = columns_; columns_ > 1 && end <= cells_.size(); end += columns_)
    cells_[end - 1] |= cells_[end - 2];
  for (std::size_t i = cells_.size() - columns_; size.height > 1 && i < cells_.size(); ++i)
    cells_[i] |= cells_[i - columns_];
  if (const Rect set = boundsOfCells(cells_, size); !set.empty())
    bounds_ = intersection(rounded(toCells.inverse()(set.box())), Rect::of(frame));
}

}  // namespace vidette

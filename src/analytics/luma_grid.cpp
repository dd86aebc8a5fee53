#include "analytics/luma_grid.hpp"

#include <algorithm>
#include <cmath>

#include "analytics/cell_sums.hpp"
#include "core/device_picture.hpp"

namespace vidette {
namespace {

constexpr int kRun = 8;
/// A cell is a mean of 64 samples or more, so noise stays well below this many levels.
constexpr float kLeastChange = 10;
/// Light is taken to change evenly over this many cells each way.
constexpr int kBlockSide = 12;

}  // namespace

void LumaGrid::measure(const ImageView& image, int span) {
  constexpr int kSpanPerRun = 1024;
  cellSide_ = kRun * ((span + kSpanPerRun - 1) / kSpanPerRun);
  size_ = {image.size.width / cellSide_, image.size.height / cellSide_};
  cells_.resize(static_cast<std::size_t>(size_.width) * size_.height);
  if (!cells_.empty()) image.device != nullptr ? measureOnDevice(image) : measureOnHost(image);
}

void LumaGrid::measureOnHost(const ImageView& image) {
  const Component& luma = image.components[image.color.model == ColorModel::Rgb ? 1 : 0];
  const auto runsPerCell = static_cast<std::size_t>(cellSide_ / kRun);
  const std::size_t runs = size_.width * runsPerCell;
  auto cell = cells_.begin();
  for (int row = 0; row < size_.height; ++row) {
    sums_.assign(runs, 0);
    for (int y = row * cellSide_; y < (row + 1) * cellSide_; y += cellSide_ / kRun) {
      if (luma.sampling.step == 1) {
        addRunsOfEight(luma.at(0, y), runs, sums_.data());
      } else {
        for (std::size_t x = 0; x < kRun * runs; ++x)
          sums_[x / kRun] += *luma.at(static_cast<int>(x), y);
      }
    }
    for (std::size_t run = 0; run < runs; run += runsPerCell) {
      std::uint64_t sum = 0;
      for (std::size_t i = 0; i < runsPerCell; ++i) sum += sums_[run + i];
      *cell++ = static_cast<float>(sum) / static_cast<float>(kRun * cellSide_);
    }
  }
}

void LumaGrid::measureOnDevice(const ImageView& image) {
  std::vector<std::uint8_t> rgba(4 * cells_.size());
  const Rect covered{0, 0, size_.width * cellSide_, size_.height * cellSide_};
  image.device->read(DevicePicture::Reading::meansOf(covered, size_), rgba.data());
  for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = rgba[4 * i + 1];
}

std::vector<int> LumaGrid::changedSince(const std::vector<float>& earlier, const Rect& view) {
  const Rect cells = intersection(
      covering(Mapping{.xx = 1.0 / cellSide_, .yy = 1.0 / cellSide_}(view.box())), Rect::of(size_));
  const int across = std::max(cells.width / kBlockSide, 1);
  const int down = std::max(cells.height / kBlockSide, 1);
  std::vector<int> changed;
  for (int row = 0; row < down; ++row) {
    for (int column = 0; column < across; ++column) {
      const int left = cells.width * column / across;
      const int top = cells.height * row / down;
      addChanged(earlier,
                 {cells.x + left, cells.y + top, cells.width * (column + 1) / across - left,
                  cells.height * (row + 1) / down - top},
                 changed);
    }
  }
  return changed;
}

// Light multiplies a picture, and a camera's own correction may add to it. What neither explains
// has moved.
void LumaGrid::addChanged(const std::vector<float>& earlier, const Rect& block,
                          std::vector<int>& changed) {
  const auto forEachCell = [&](const auto& visit) {
    for (int y = block.y; y < block.bottom(); ++y) {
      for (int i = y * size_.width + block.x; i < y * size_.width + block.right(); ++i)
        visit(i, cells_[i], earlier[i]);
    }
  };
  const auto median = [&](const auto& measure) {
    sorted_.clear();
    forEachCell(
        [&](int /*cell*/, float now, float then) { sorted_.push_back(measure(now, then)); });
    const auto middle = sorted_.begin() + std::ssize(sorted_) / 2;
    std::ranges::nth_element(sorted_, middle);
    return *middle;
  };
  bool any = false;
  forEachCell(
      [&](int /*cell*/, float now, float then) { any |= std::abs(now - then) > kLeastChange; });
  if (!any) return;
  const float gain = median([](float now, float then) { return (now + 1) / (then + 1); });
  const float offset = median([](float now, float then) { return now - then; });
  forEachCell([&](int cell, float now, float then) {
    if (std::min(std::abs(now - gain * then), std::abs(now - then - offset)) > kLeastChange)
      changed.push_back(cell);
  });
}

}  // namespace vidette

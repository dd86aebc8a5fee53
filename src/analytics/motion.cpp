#include "analytics/motion.hpp"

#include <algorithm>
#include <cmath>

#include "analytics/cell_sums.hpp"
#include "core/device_picture.hpp"

namespace vidette {
namespace {

constexpr int kRun = 8;
/// A cell is a mean of 64 samples or more, so noise stays well below this many levels.
constexpr float kLeastChange = 10;
constexpr int kLeastChangedCells = 2;
/// Much change is inferred at once, and little after a while: a far walker within 0.3 s.
constexpr double kDueCellSeconds = 3;
/// Light is taken to change evenly over this many cells each way.
constexpr int kBlockSide = 12;

}  // namespace

std::vector<MotionGate::Verdict> MotionGate::judge(const ImageView& image,
                                                   const std::vector<Rect>& views,
                                                   std::int64_t timeNs) {
  // Tiles are for small objects, so the smallest view sets the cells: up to 128 along it.
  constexpr int kSpanPerRun = 1024;
  const Rect& finest = views.back();
  cellSide_ = kRun * ((std::max(finest.width, finest.height) + kSpanPerRun - 1) / kSpanPerRun);
  grid_ = {image.size.width / cellSide_, image.size.height / cellSide_};
  previous_.swap(cells_);
  cells_.resize(static_cast<std::size_t>(grid_.width) * grid_.height);
  if (!cells_.empty()) image.device != nullptr ? measureOnDevice(image) : measure(image);

  const bool fresh = !std::ranges::equal(references_, views, {}, &Reference::view);
  references_.resize(views.size());
  std::vector<Verdict> verdicts;
  for (std::size_t i = 0; i < views.size(); ++i) {
    Reference& reference = references_[i];
    const std::int64_t ageNs = timeNs - reference.timeNs;
    const bool forced = fresh || cells_.empty() || ageNs >= kRecheckNs;
    const int changed = forced ? 0 : changedCells(reference.cells, views[i]);
    const bool stirs = changed >= kLeastChangedCells;
    if (forced || (stirs && changed * static_cast<double>(ageNs) >= kDueCellSeconds * kSecondNs)) {
      reference.view = views[i];
      reference.cells = cells_;
      reference.timeNs = timeNs;
      verdicts.push_back(Verdict::Due);
    } else if (stirs) {
      verdicts.push_back(changedCells(previous_, views[i]) > 0 ? Verdict::Stirring
                                                               : Verdict::Settled);
    } else {
      verdicts.push_back(Verdict::Still);
    }
  }
  return verdicts;
}

void MotionGate::measure(const ImageView& image) {
  const Component& luma = image.components[image.color.model == ColorModel::Rgb ? 1 : 0];
  const auto runsPerCell = static_cast<std::size_t>(cellSide_ / kRun);
  const std::size_t runs = grid_.width * runsPerCell;
  auto cell = cells_.begin();
  for (int row = 0; row < grid_.height; ++row) {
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

void MotionGate::measureOnDevice(const ImageView& image) {
  std::vector<std::uint8_t> rgba(4 * cells_.size());
  const Rect covered{0, 0, grid_.width * cellSide_, grid_.height * cellSide_};
  image.device->read(DevicePicture::Reading::meansOf(covered, grid_), rgba.data());
  for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = rgba[4 * i + 1];
}

int MotionGate::changedCells(const std::vector<float>& earlier, const Rect& view) {
  const Rect cells = intersection(
      covering(Mapping{.xx = 1.0 / cellSide_, .yy = 1.0 / cellSide_}(view.box())), Rect::of(grid_));
  const int across = std::max(cells.width / kBlockSide, 1);
  const int down = std::max(cells.height / kBlockSide, 1);
  int changed = 0;
  for (int row = 0; row < down; ++row) {
    for (int column = 0; column < across; ++column) {
      const int left = cells.width * column / across;
      const int top = cells.height * row / down;
      changed += changedInBlock(
          earlier, {cells.x + left, cells.y + top, cells.width * (column + 1) / across - left,
                    cells.height * (row + 1) / down - top});
    }
  }
  return changed;
}

// Light multiplies a picture, and a camera's own correction may add to it. What neither explains
// has moved.
int MotionGate::changedInBlock(const std::vector<float>& earlier, const Rect& block) {
  const auto forEachCell = [&](const auto& visit) {
    for (int y = block.y; y < block.bottom(); ++y) {
      for (int i = y * grid_.width + block.x; i < y * grid_.width + block.right(); ++i)
        visit(cells_[i], earlier[i]);
    }
  };
  const auto median = [&](const auto& measure) {
    sorted_.clear();
    forEachCell([&](float now, float then) { sorted_.push_back(measure(now, then)); });
    const auto middle = sorted_.begin() + std::ssize(sorted_) / 2;
    std::ranges::nth_element(sorted_, middle);
    return *middle;
  };
  const auto countBeyond = [&](float gain, float offset) {
    int count = 0;
    forEachCell([&](float now, float then) {
      const float unexplained =
          std::min(std::abs(now - gain * then), std::abs(now - then - offset));
      count += unexplained > kLeastChange ? 1 : 0;
    });
    return count;
  };
  if (countBeyond(1, 0) == 0) return 0;
  return countBeyond(median([](float now, float then) { return (now + 1) / (then + 1); }),
                     median([](float now, float then) { return now - then; }));
}

}  // namespace vidette

#include "decoders/common/head_layout.hpp"

#include <set>

namespace vidette {
namespace {

/// How a tensor holds cells, anchors and fields. All of one model's do it the same way.
enum class Arrangement : std::uint8_t { Rows, FieldsFirst, MapFirst, MapLast, AnchorsFirst };

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

/// One output of a head, for some of its levels.
struct Slot {
  const std::vector<Head::Column>* columns;
  std::size_t firstLevel;
  std::size_t endLevel;
};

class LayoutSearch {
 public:
  LayoutSearch(const Head& head, const Evidence& evidence,
               const std::function<bool(const HeadLayout&)>& accept)
      : head_(head), evidence_(evidence), accept_(accept), used_(evidence.outputs.size()) {}

  /// True once a layout is accepted.
  bool tryLevels(const std::vector<HeadLayout::Level>& levels) {
    const bool apart = used_.size() != head_.outputs.size();
    if (apart && used_.size() != head_.outputs.size() * levels.size()) return false;
    slots_.clear();
    for (const std::vector<Head::Column>& columns : head_.outputs) {
      for (std::size_t level = 0; level < (apart ? levels.size() : 1); ++level)
        slots_.push_back({&columns, level, apart ? level + 1 : levels.size()});
    }
    using enum Arrangement;
    return std::ranges::any_of(std::array{Rows, FieldsFirst, MapFirst, MapLast, AnchorsFirst},
                               [&](Arrangement arrangement) {
                                 arrangement_ = arrangement;
                                 return fill(0, {levels});
                               });
  }

 private:
  bool fill(std::size_t slot, const HeadLayout& layout) {
    if (slot == slots_.size()) return accept_(layout);
    // Many outputs of one shape have too many orders to try.
    for (std::size_t output = 0; output < used_.size() && triesLeft_ > 0; ++output) {
      if (used_[output]) continue;
      HeadLayout next = layout;
      if (!place(slots_[slot], output, next)) continue;
      --triesLeft_;
      used_[output] = true;
      if (fill(slot + 1, next)) return true;
      used_[output] = false;
    }
    return false;
  }

  /// The steps through a tensor that has `width` numbers for each of `rows`, if its shape is so.
  std::optional<HeadLayout::Field> stepsIn(const Shape& shape, const Slot& slot,
                                           const HeadLayout::Level& level, std::size_t anchors,
                                           std::size_t rows, std::size_t width) const {
    const auto is = [&](std::initializer_list<std::size_t> extents) {
      return shape == squeezed({extents.begin(), extents.end()});
    };
    const auto [w, h] = std::pair<std::size_t, std::size_t>(level.size.width, level.size.height);
    const bool isMap = !head_.isList() && slot.endLevel == slot.firstLevel + 1;
    const HeadLayout::Field last{.cellStep = anchors * width, .anchorStep = width, .step = 1};
    const HeadLayout::Field byAnchor{.cellStep = width, .anchorStep = w * h * width, .step = 1};
    const bool yolo = head_.boxes == Head::Boxes::YoloV3 || head_.boxes == Head::Boxes::YoloV5;
    switch (arrangement_) {
      case Arrangement::Rows:
        if (is({rows, width})) return yolo ? byAnchor : last;
        if (is({rows / anchors, anchors * width})) return last;
        if (evidence_.hints.named && !head_.isList() && is({rows * width})) return last;
        break;
      case Arrangement::FieldsFirst:
        if (is({width, rows})) return {{.cellStep = anchors, .anchorStep = 1, .step = rows}};
        break;
      case Arrangement::MapFirst:
        if (isMap && (is({anchors * width, h, w}) || is({anchors, width, h, w})))
          return {{.cellStep = 1, .anchorStep = width * w * h, .step = w * h}};
        break;
      case Arrangement::MapLast:
        if (isMap && (is({h, w, anchors * width}) || is({h, w, anchors, width}))) return last;
        break;
      case Arrangement::AnchorsFirst:
        if (isMap && is({anchors, h, w, width})) return byAnchor;
    }
    return std::nullopt;
  }

  bool place(const Slot& slot, std::size_t output, HeadLayout& layout) const {
    using enum Head::Column;
    const TensorInfo& info = evidence_.outputs[output].info;
    const std::vector<Head::Column>& columns = *slot.columns;
    const auto levels =
        std::span(layout.levels).subspan(slot.firstLevel, slot.endLevel - slot.firstLevel);
    const auto fieldOf = [](HeadLayout::Level& level, Head::Column column) -> HeadLayout::Field& {
      return level.fields.at(static_cast<std::size_t>(column == SharedClasses ? Classes : column));
    };
    if (columns.front() == Count) {
      fieldOf(levels.front(), Count).output = output;
      return info.elementCount() == 1;
    }
    // A map of one channel has the extents of a table.
    if (!head_.isList() && arrangement_ <= Arrangement::FieldsFirst && info.shape.size() > 3)
      return false;
    const bool holdsIds = info.type == DataType::Int32 || info.type == DataType::Int64;
    if (holdsIds && columns.front() == Score) return false;

    const bool shared = columns.back() == SharedClasses;
    std::size_t rows = 0;
    for (const HeadLayout::Level& level : levels) {
      if (shared && level.anchors != levels.front().anchors) return false;
      rows += level.cells() * (shared ? 1 : level.anchors);
    }
    std::size_t width = 0;
    for (const Head::Column column : columns) width += head_.widthOf(column);
    if (shared) width *= levels.front().anchors;
    if (shared || std::ranges::count(columns, Classes) > 0) {
      if (rows == 0 || info.elementCount() / rows <= width) return false;
      const std::size_t classes = info.elementCount() / rows - width;
      const std::size_t known = head_.classes > 0 ? head_.classes : layout.classes;
      if (classes > kMaxClasses || (known > 0 && classes != known)) return false;
      width += layout.classes = classes;
    }
    if (rows * width != info.elementCount()) return false;

    std::size_t rowsBefore = 0;
    for (HeadLayout::Level& level : levels) {
      const std::size_t anchors = shared ? 1 : level.anchors;
      const auto steps = stepsIn(squeezed(info.shape), slot, level, anchors, rows, width);
      if (!steps) return false;
      std::size_t offset = rowsBefore * (arrangement_ == Arrangement::Rows ? width : 1);
      for (const Head::Column column : columns) {
        const std::size_t own = column == Classes ? layout.classes : head_.widthOf(column);
        fieldOf(level, column) = {output, offset, steps->cellStep,
                                  shared ? own * steps->step : steps->anchorStep, steps->step};
        offset += own * steps->step * (shared ? level.anchors : 1);
      }
      rowsBefore += level.cells() * anchors;
    }
    return true;
  }

  const Head& head_;
  const Evidence& evidence_;
  const std::function<bool(const HeadLayout&)>& accept_;
  std::vector<bool> used_;
  std::vector<Slot> slots_;
  Arrangement arrangement_ = Arrangement::Rows;
  int triesLeft_ = 400;
};

std::vector<HeadLayout::Level> levelsOf(const Head& head, const std::vector<int>& strides,
                                        Size input, bool roundUp) {
  std::vector<HeadLayout::Level> levels;
  for (const int stride : strides) {
    const int spare = roundUp ? stride - 1 : 0;
    const Size size{std::max((input.width + spare) / stride, 1),
                    std::max((input.height + spare) / stride, 1)};
    const auto strideOf = [&](int pixels, int cells) {
      return head.even ? static_cast<float>(pixels) / static_cast<float>(cells)
                       : static_cast<float>(stride);
    };
    levels.push_back({size,
                      {strideOf(input.width, size.width), strideOf(input.height, size.height)},
                      head.anchors.empty() ? static_cast<std::size_t>(head.anchorsInCell)
                                           : head.anchors[levels.size()].size()});
  }
  return levels;
}

}  // namespace

void forEachLayout(const Head& head, const Evidence& evidence,
                   const std::function<bool(const HeadLayout&)>& accept) {
  LayoutSearch search(head, evidence, accept);
  if (head.isList()) {
    std::set<std::int64_t, std::greater<>> lengths{1};
    for (const Tensor& output : evidence.outputs)
      lengths.insert(output.info.shape.begin(), output.info.shape.end());
    for (const std::int64_t length : lengths) {
      if (length <= INT32_MAX && search.tryLevels({{.size = {static_cast<int>(length), 1}}}))
        return;
    }
    return;
  }
  for (const std::vector<int>& strides : head.strides) {
    for (const bool roundUp : {true, false}) {
      if (search.tryLevels(levelsOf(head, strides, evidence.input, roundUp))) return;
    }
  }
}

}  // namespace vidette

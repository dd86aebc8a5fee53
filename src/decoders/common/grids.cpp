#include "decoders/common/grids.hpp"

#include "core/rect.hpp"
#include "decoders/common/detections.hpp"

namespace vidette {
namespace {

struct GridForm {
  Head head;
  HeadLayout layout;
  Scores scores;
  Skeleton skeleton;
};

/// One anchor of one cell.
struct Place {
  std::size_t level;
  std::size_t anchor;
  std::size_t cell;
};

class GridValues {
 public:
  GridValues(const HeadLayout& layout, std::span<const Tensor> outputs,
             std::span<std::vector<float>> buffers)
      : layout_(layout) {
    for (std::size_t i = 0; i < outputs.size(); ++i)
      values_.push_back(realValues(outputs[i], buffers[i]));
  }

  const float& at(const Place& place, Head::Column column, std::size_t index = 0) const {
    const HeadLayout::Field& field = layout_.levels[place.level][column];
    return values_[field.output][field.offset + place.cell * field.cellStep +
                                 place.anchor * field.anchorStep + index * field.step];
  }

  /// Calls `visit` with the first cell of each anchor of each level.
  template <typename Visit>
  void forEachPlane(const Visit& visit) const {
    for (std::size_t level = 0; level < layout_.levels.size(); ++level) {
      for (std::size_t anchor = 0; anchor < layout_.levels[level].anchors; ++anchor)
        visit(Place{level, anchor, 0}, layout_.levels[level]);
    }
  }

  void survey(Head::Column column, std::size_t width, ScoreSurvey& survey) const {
    forEachPlane([&](Place place, const HeadLayout::Level& level) {
      for (; place.cell < level.cells(); ++place.cell) {
        for (std::size_t i = 0; i < width; ++i) survey.add(at(place, column, i));
      }
    });
  }

 private:
  const HeadLayout& layout_;
  std::vector<std::span<const float>> values_;
};

class GridReader {
 public:
  GridReader(const GridForm& form, const Decoding& run)
      : form_(form),
        head_(form.head),
        run_(run),
        values_(form.layout, run.outputs, run.buffers),
        objectness_(head_.has(Column::Objectness)),
        background_(head_.has(Column::Background)),
        joint_(form.scores == Scores::Logits && (background_ || head_.softmax)) {}

  void decode() {
    Detections found(run_, head_.suppress.value_or(true) ? Overlaps::Suppress : Overlaps::Keep);
    std::vector<Place> places;
    values_.forEachPlane([&](Place place, const HeadLayout::Level& level) {
      const float floor = boundScores(place, level, found.floor());
      for (const std::vector<float>& bounds = run_.scratch(); place.cell < bounds.size();
           ++place.cell) {
        if (!(bounds[place.cell] >= floor)) continue;
        const std::size_t best = bestClass(place);
        const float score = scoreOf(place, best);
        if (!(score >= found.floor()) || (head_.peaks && !isPeak(place, best))) continue;
        found.add(boxOf(place), static_cast<int>(best) + head_.firstClass, score, places.size());
        places.push_back(place);
      }
    });
    found.finish([&](Object& object, std::size_t index) {
      if (head_.has(Column::Keypoints))
        setKeypoints(object, keypointsOf(places[index], object), form_.skeleton, run_.spec);
    });
  }

 private:
  using Column = Head::Column;
  using Boxes = Head::Boxes;

  /// Finds, in the order of memory, a value for each cell that must reach the floor that it gives.
  float boundScores(const Place& first, const HeadLayout::Level& level, float least) const {
    std::vector<float>& bounds = run_.scratch();
    bounds.assign(level.cells(), -INFINITY);
    const Column column = objectness_ ? Column::Objectness : Column::Classes;
    const std::size_t count = objectness_ ? 1 : form_.layout.classes;
    const float* values = &values_.at(first, column);
    const HeadLayout::Field& field = level[column];
    if (field.cellStep == 1) {
      for (std::size_t i = 0; i < count; ++i) {
        const float* plane = values + i * field.step;
        for (std::size_t cell = 0; cell < bounds.size(); ++cell)
          bounds[cell] = plane[cell] > bounds[cell] ? plane[cell] : bounds[cell];
      }
    } else {
      for (std::size_t cell = 0; cell < bounds.size(); ++cell) {
        for (std::size_t i = 0; i < count; ++i)
          bounds[cell] = std::max(bounds[cell], values[cell * field.cellStep + i * field.step]);
      }
    }
    if (joint_ && !objectness_) {
      if (!background_) return -INFINITY;
      for (Place place = first; place.cell < bounds.size(); ++place.cell)
        bounds[place.cell] -= values_.at(place, Column::Background);
    }
    return floorIn(form_.scores,
                   std::pow(least, 1 / (objectness_ ? head_.powers.x : head_.powers.y)));
  }

  std::size_t bestClass(const Place& place) const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < form_.layout.classes; ++i) {
      if (values_.at(place, Column::Classes, i) > values_.at(place, Column::Classes, best))
        best = i;
    }
    return best;
  }

  float scoreOf(const Place& place, std::size_t best) const {
    const float own = values_.at(place, Column::Classes, best);
    float score = probabilityOf(own, form_.scores);
    if (joint_) {
      float sum = background_ ? std::exp(values_.at(place, Column::Background) - own) : 0;
      for (std::size_t i = 0; i < form_.layout.classes; ++i)
        sum += std::exp(values_.at(place, Column::Classes, i) - own);
      score = 1 / sum;
    }
    const float objectness =
        objectness_ ? unit(probabilityOf(values_.at(place, Column::Objectness), form_.scores)) : 1;
    return std::pow(objectness, head_.powers.x) * std::pow(score, head_.powers.y);
  }

  bool isPeak(const Place& place, std::size_t classIndex) const {
    const auto [columns, rows] = form_.layout.levels[place.level].size;
    const int column = static_cast<int>(place.cell % columns);
    const int row = static_cast<int>(place.cell / columns);
    const float own = values_.at(place, Column::Classes, classIndex);
    for (int y = std::max(row - 1, 0); y < std::min(row + 2, rows); ++y) {
      for (int x = std::max(column - 1, 0); x < std::min(column + 2, columns); ++x) {
        const Place beside{place.level, place.anchor, static_cast<std::size_t>(y) * columns + x};
        if (values_.at(beside, Column::Classes, classIndex) > own) return false;
      }
    }
    return true;
  }

  /// The place in the input that lies this many cells from the cell's own point.
  Point from(const Place& place, float right, float down) const {
    const HeadLayout::Level& level = form_.layout.levels[place.level];
    const std::size_t row = place.cell / level.size.width;
    const std::size_t column = place.cell % level.size.width;
    return {(static_cast<float>(column) + head_.cellOffset + right) * level.stride.x,
            (static_cast<float>(row) + head_.cellOffset + down) * level.stride.y};
  }

  Point anchorOf(const Place& place) const {
    return head_.anchors.empty() ? form_.layout.levels[place.level].stride
                                 : head_.anchors[place.level][place.anchor];
  }

  /// The same for offsets that count anchors, each shrunk by `scale`.
  Point byAnchor(const Place& place, float right, float down, float scale) const {
    const Point origin = from(place, 0, 0);
    const Point anchor = anchorOf(place);
    return {origin.x + right * scale * anchor.x, origin.y + down * scale * anchor.y};
  }

  float expectedBin(const Place& place, std::size_t side) const {
    const auto bins = static_cast<std::size_t>(head_.bins);
    const auto logit = [&](std::size_t bin) {
      return values_.at(place, Column::Box, side * bins + bin);
    };
    float largest = logit(0);
    for (std::size_t bin = 1; bin < bins; ++bin) largest = std::max(largest, logit(bin));
    float sum = 0;
    float weighted = 0;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const float weight = std::exp(logit(bin) - largest);
      sum += weight;
      weighted += weight * static_cast<float>(bin);
    }
    return weighted / sum;
  }

  std::array<float, 4> numbersOf(const Place& place) const {
    std::array<float, 4> numbers{};
    const bool whole = head_.has(Column::Box);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (head_.boxes == Boxes::Distributions) {
        numbers[i] = expectedBin(place, i);
      } else {
        numbers[i] = whole ? values_.at(place, Column::Box, i)
                           : values_.at(place, i < 2 ? Column::Center : Column::Size, i % 2);
      }
      if (head_.boxes == Boxes::YoloV5) numbers[i] = probabilityOf(numbers[i], form_.scores);
    }
    return numbers;
  }

  Box boxOf(const Place& place) const {
    const auto [x, y, w, h] = numbersOf(place);
    const Point anchor = anchorOf(place);
    const auto sized = [&](Point center, float width, float height) {
      return boxAround(center, width * anchor.x, height * anchor.y);
    };
    switch (head_.boxes) {
      case Boxes::Priors:
        return sized(byAnchor(place, x, y, head_.variances.x), std::exp(w * head_.variances.y),
                     std::exp(h * head_.variances.y));
      case Boxes::YoloV3:
        return sized(from(place, sigmoid(x), sigmoid(y)), std::exp(w), std::exp(h));
      case Boxes::YoloV5:
        return sized(from(place, 2 * x - 0.5F, 2 * y - 0.5F), 4 * w * w, 4 * h * h);
      case Boxes::Offsets:
        return sized(from(place, x, y), std::exp(w), std::exp(h));
      case Boxes::Sizes:
        return sized(from(place, x, y), w, h);
      case Boxes::Tanh:
        return boxAround(from(place, std::tanh(x), std::tanh(y)),
                         sigmoid(w) * static_cast<float>(run_.input.width),
                         sigmoid(h) * static_cast<float>(run_.input.height));
      default:
        const Point first = from(place, -x, -y);
        const Point second = from(place, w, h);
        return {first.x, first.y, second.x - first.x, second.y - first.y};
    }
  }

  Point pointOf(const Place& place, float x, float y) const {
    if (head_.boxes == Boxes::Priors) return byAnchor(place, x, y, head_.variances.x);
    if (head_.boxes <= Boxes::YoloV5) return byAnchor(place, x, y, 1);
    if (head_.boxes != Boxes::Distributions) return from(place, x, y);
    return from(place, 2 * x - head_.cellOffset, 2 * y - head_.cellOffset);
  }

  std::vector<Keypoint> keypointsOf(const Place& place, const Object& object) const {
    const auto count = static_cast<std::size_t>(head_.keypoints);
    const bool planar = head_.points == Head::Points::XsThenYs;
    const bool scored = head_.points == Head::Points::Triples;
    std::vector<Keypoint> points;
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = [&](std::size_t field) {
        return values_.at(place, Column::Keypoints,
                          planar ? field * count + i : i * (scored ? 3 : 2) + field);
      };
      points.push_back(
          {.position = pointOf(place, number(0), number(1)),
           .confidence = scored ? probabilityOf(number(2), form_.scores) : object.confidence});
    }
    return points;
  }

  const GridForm& form_;
  const Head& head_;
  const Decoding& run_;
  GridValues values_;
  bool objectness_;
  bool background_;
  bool joint_;  ///< The classes share one softmax.
};

}  // namespace

FamilyMatch matchGrid(const Evidence& evidence, const Head& head, const HeadLayout& layout,
                      const Skeleton& skeleton) {
  using enum Head::Column;
  std::vector<std::vector<float>> buffers(evidence.outputs.size());
  const GridValues values(layout, evidence.outputs, buffers);
  ScoreSurvey survey;
  values.survey(Classes, layout.classes, survey);
  // Beside a background, the objectness is an estimate of overlap, which may leave the range.
  if (head.has(Objectness) && !head.has(Background)) values.survey(Objectness, 1, survey);
  const bool joint = head.has(Background) || head.softmax;
  const Scores seen = joint && survey.isUnbounded() ? Scores::Logits : survey.kind();
  const Scores scores = evidence.hints.scores.value_or(head.scores.value_or(seen));
  std::string doubt = survey.doubt(scores);
  if (head.boxes == Head::Boxes::Distributions && doubt.empty()) {
    ScoreSurvey bins;
    values.survey(Box, head.widthOf(Box), bins);
    if (!bins.isUnbounded()) doubt = "box distribution (DFL) bins that do not look like logits";
  }
  return {.level = FamilyMatch::Level::Likely,
          .classCount = static_cast<int>(layout.classes) + head.firstClass,
          .decode = [form = GridForm{head, layout, scores, skeleton}](
                        const Decoding& run) { GridReader(form, run).decode(); },
          .keypointCount = head.has(Keypoints) ? head.keypoints : 0,
          .scores = scores,
          .doubt = std::move(doubt)};
}

}  // namespace vidette

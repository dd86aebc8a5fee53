#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "decoders/common/scores.hpp"
#include "vidette/geometry.hpp"

namespace vidette {

/// What the numbers of a detector's boxes are in.
enum class Units : std::uint8_t {
  Pixels,
  Fractions,  ///< Of the input's size.
  Cells,      ///< Offsets within a grid cell, and logarithms of sizes.
};

/// A detector's outputs, as data. docs/detectors.md has the formulas.
struct Head {
  enum class Boxes : std::uint8_t {
    // A finished list.
    Corners,
    CornersYFirst,
    Centered,
    CornerAndSize,
    // A grid.
    Priors,
    YoloV3,
    YoloV5,
    Offsets,
    Tanh,
    Sizes,
    Distances,
    Distributions,
  };

  enum class Column : std::uint8_t {
    Box,
    Center,  ///< With Size, a box in two parts.
    Size,
    Objectness,
    Background,
    Classes,
    SharedClasses,  ///< Once for a cell, after each other column for all of its anchors.
    Score,
    ClassId,
    Keypoints,
    Batch,  ///< A negative one ends a list.
    Count,
    Unused,
  };
  static constexpr std::size_t kColumnKinds = static_cast<std::size_t>(Column::Unused) + 1;

  enum class Points : std::uint8_t { Pairs, Triples, XsThenYs };

  Boxes boxes = Boxes::Corners;
  /// The columns of each output. On a grid, each may also come as a tensor for each stride.
  std::vector<std::vector<Column>> outputs{};
  std::vector<std::vector<int>> strides{};    ///< The sets of them to try, each finest first.
  std::vector<std::vector<Point>> anchors{};  ///< Widths and heights, for each stride.
  int anchorsInCell = 1;                      ///< Where they have no sizes.
  float cellOffset = 0;
  bool even = false;  ///< The cells share out the input, whatever their stride.
  Point variances{0.1F, 0.2F};
  int bins = 16;
  int classes = 0;  ///< 0 for as many as the outputs have.
  int firstClass = 0;
  int keypoints = 0;
  Points points = Points::Pairs;
  std::optional<Scores> scores{};
  bool softmax = false;
  Point powers{1, 1};  ///< Of the objectness and of the class's score.
  bool peaks = false;
  std::optional<bool> suppress{};
  std::optional<Units> units{};

  bool isList() const { return boxes < Boxes::Priors; }
  bool has(Column column) const;
  /// How many numbers a column has. 0 for the classes.
  int widthOf(Column column) const;

  /// Changes what the JSON object mentions. Throws for what cannot be right.
  void read(const JsonValue& json);
};

}  // namespace vidette

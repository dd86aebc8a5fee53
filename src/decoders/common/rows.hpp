#pragma once

#include "decoders/common/detections.hpp"
#include "decoders/common/parts.hpp"

// Detectors whose boxes need no decoding, only finding: in which outputs, and in what order.

namespace vidette {

/// Where one or more adjacent fields of each box are.
struct Column {
  std::size_t output = 0;
  std::size_t offset = 0;
  std::size_t rowStep = 1;
  std::size_t fieldStep = 1;
};

struct RowForm {
  std::size_t rows = 0;
  Column box{};
  Head::Boxes boxes = Head::Boxes::Corners;
  Column score{};
  std::size_t classes = 1;  ///< How many scores a row has.
  std::optional<Column> classId{};
  std::optional<Column> objectness{};
  std::optional<std::size_t> countOutput{};  ///< It says how many rows are in use.
  Overlaps overlaps = Overlaps::Keep;
  Parts parts{};
  Column firstPart{};
  std::optional<Column> background{};
  std::optional<Column> batch{};  ///< A negative one ends the list.
  int firstClass = 0;
  std::optional<Units> units{};  ///< Unless each run is to show them.
  std::optional<Scores> scores{};
};

/// The form must lie within the evidence's outputs. Values that do not suit it give the match a
/// doubt, and make it less than likely.
FamilyMatch matchRows(const Evidence& evidence, const RowForm& form, bool likely);

}  // namespace vidette

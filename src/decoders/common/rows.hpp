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
  enum class Boxes : std::uint8_t {
    Corners,
    CornersYFirst,
    Centered,
  };

  std::size_t rows = 0;
  Column box{};
  Boxes boxes = Boxes::Corners;
  Column score{};
  std::size_t classes = 1;  ///< How many scores a row has.
  std::optional<Column> classId{};
  std::optional<Column> objectness{};
  std::optional<std::size_t> countOutput{};  ///< It says how many rows are in use.
  Overlaps overlaps = Overlaps::Keep;
  Parts parts{};
  Column firstPart{};
};

/// The form must lie within the evidence's outputs. A class that is no whole number makes the match
/// less than likely.
FamilyMatch matchRows(const Evidence& evidence, const RowForm& form, bool likely);

}  // namespace vidette

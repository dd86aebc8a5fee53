#pragma once

#include <array>
#include <functional>

#include "decoders/common/family_match.hpp"

namespace vidette {

/// Where each number of a head is, in outputs of certain shapes.
struct HeadLayout {
  struct Field {
    std::size_t output = 0;
    std::size_t offset = 0;
    std::size_t cellStep = 0;
    std::size_t anchorStep = 0;
    std::size_t step = 0;  ///< From one of its numbers to the next.
  };

  /// The grid of one stride. A list is one row of cells.
  struct Level {
    Size size{};
    Point stride{};
    std::size_t anchors = 1;
    std::array<Field, Head::kColumnKinds> fields{};

    std::size_t cells() const { return static_cast<std::size_t>(size.width) * size.height; }
    const Field& operator[](Head::Column column) const {
      return fields.at(static_cast<std::size_t>(column));
    }
  };

  std::vector<Level> levels{};
  std::size_t classes = 0;  ///< 0 for a list with class ids.
};

/// Shows `accept` each way in which the outputs' shapes fit the head, until it returns true. The
/// ways that keep to the order of the outputs come first.
void forEachLayout(const Head& head, const Evidence& evidence,
                   const std::function<bool(const HeadLayout&)>& accept);

}  // namespace vidette

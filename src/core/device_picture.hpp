#pragma once

#include <optional>
#include <vector>

#include "core/mapping.hpp"
#include "core/preprocess_spec.hpp"

namespace vidette {

/// A frame that stays on a GPU. Only small pictures go to it, or come from it.
class DevicePicture {
 public:
  /// A resampled part of the frame.
  struct Reading {
    Size size{};
    Mapping toStored{};              ///< From the pixels that are read.
    Rect region{};                   ///< In stored pixels. Beyond it, its edge repeats...
    std::optional<float> outside{};  ///< ...or there is this grey.
    Filter filter = Filter::Bilinear;
    bool means = false;  ///< In place of the filter: the mean of all that a pixel covers.

    /// The mean of each of the cells that a rectangle is cut into.
    static Reading meansOf(const Rect& rect, Size cells) {
      return {
          cells, Mapping::between(Rect::of(cells).box(), rect.box()), rect, {}, Filter::Bilinear,
          true};
    }
  };

  /// Something to lay over the frame.
  struct Patch {
    Rect rect{};     ///< In stored pixels.
    Triple color{};  ///< If there are no pixels.
    std::vector<std::uint8_t> rgba{};
    Size size{};
    Mapping toPatch{};  ///< From stored pixels.
    bool smooth = false;
    bool lumaOnly = false;
  };

  virtual ~DevicePicture() = default;

  /// Writes tight rows of R, G, B and a fourth byte.
  virtual void read(const Reading& reading, std::uint8_t* rgba) = 0;
  /// Patches are drawn in order, by finish().
  virtual void draw(Patch patch) = 0;
  virtual void finish() = 0;
};

}  // namespace vidette

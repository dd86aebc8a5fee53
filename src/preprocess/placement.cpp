#include "preprocess/placement.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace vidette {
namespace {

/// A picture's upright size as it is displayed, which is what a model should see.
struct Shown {
  double width;
  double height;

  template <typename Round>
  Size scaled(double factor, Round round) const {
    return {std::max(1, static_cast<int>(round(width * factor))),
            std::max(1, static_cast<int>(round(height * factor)))};
  }
};

// Each family's own rounding is followed, since a row more or less changes its scores.
double roundHalfToEven(double value) {
  return std::nearbyint(value);
}

double roundDown(double value) {
  return std::floor(value + 1e-9);
}

Size inputSize(const PreprocessSpec& spec, Shown shown) {
  if (spec.edges == EdgeLimits{}) return spec.size;
  const auto [shortest, longest] = std::minmax(shown.width, shown.height);
  const double scale = std::min(spec.edges.shortest / shortest, spec.edges.longest / longest);
  const Size nearest = shown.scaled(scale, roundHalfToEven);
  const Size down = shown.scaled(scale, roundDown);
  return shown.width < shown.height ? Size{nearest.width, down.height}
                                    : Size{down.width, nearest.height};
}

/// The whole region in tensor pixels. A centre crop reaches beyond the tensor.
Rect target(const PreprocessSpec& spec, Shown shown, Size input) {
  if (spec.resize == Resize::Stretch) return Rect::of(input);
  const double fit = std::min(input.width / shown.width, input.height / shown.height);
  if (spec.resize == Resize::LetterboxTopLeft) return Rect::of(shown.scaled(fit, roundDown));
  const auto beforeCrop = [&](int side) {
    return std::floor(static_cast<float>(side) / spec.cropFraction + 1e-3);
  };
  const double cover =
      std::max(beforeCrop(input.width) / shown.width, beforeCrop(input.height) / shown.height);
  const Size size = spec.resize == Resize::CenterCrop ? shown.scaled(cover, roundDown)
                                                      : shown.scaled(fit, roundHalfToEven);
  return {(input.width - size.width) / 2, (input.height - size.height) / 2, size.width,
          size.height};
}

}  // namespace

Placement place(const PreprocessSpec& spec, const ImageView& image, Rect region) {
  region = intersection(region, Rect::of(image.size));
  if (region.empty()) {
    fail("the region to infer on lies outside the ", image.size.width, "x", image.size.height,
         " picture");
  }
  constexpr double kMaxPixelAspect = 16;
  const double aspect = std::clamp(image.pixelAspect, 1 / kMaxPixelAspect, kMaxPixelAspect);
  Shown shown{region.width * aspect, static_cast<double>(region.height)};
  if (stepsOf(image.orientation).transpose) std::swap(shown.width, shown.height);

  const Size input = inputSize(spec, shown);
  const Rect whole = target(spec, shown, input);
  const Mapping toTensor =
      Mapping::translation(-region.x, -region.y)
          .then(Mapping::toUpright(image.orientation, region.size()))
          .then(Mapping::scaling(uprightSize(region.size(), image.orientation), whole.size()))
          .then(Mapping::translation(whole.x, whole.y));
  return {region, input, intersection(whole, Rect::of(input)), toTensor};
}

}  // namespace vidette

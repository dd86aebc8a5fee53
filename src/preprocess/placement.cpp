#include "preprocess/placement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "util/fail.hpp"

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
  const EdgeLimits& edges = spec.edges;
  if (edges.rule == EdgeLimits::Rule::Line) {
    const double steps = std::ceil(shown.width / shown.height * spec.size.height / edges.multiple);
    return {
        static_cast<int>(std::clamp<double>(steps * edges.multiple, edges.shortest, edges.longest)),
        spec.size.height};
  }
  const auto [shortest, longest] = std::minmax(shown.width, shown.height);
  double scale = std::min(edges.shortest / shortest, edges.longest / longest);
  if (edges.rule == EdgeLimits::Rule::Shrink) scale = std::min(scale, 1.0);
  if (edges.multiple > 1) {
    const Size steps = shown.scaled(scale / edges.multiple, roundHalfToEven);
    return {steps.width * edges.multiple, steps.height * edges.multiple};
  }
  const Size nearest = shown.scaled(scale, roundHalfToEven);
  const Size down = shown.scaled(scale, roundDown);
  return shown.width < shown.height ? Size{nearest.width, down.height}
                                    : Size{down.width, nearest.height};
}

/// The whole region in tensor pixels. A centre crop reaches beyond the tensor.
Rect target(const PreprocessSpec& spec, Shown shown, Size input) {
  if (spec.resize == Resize::Stretch) return Rect::of(input);
  if (spec.resize == Resize::Tiles) return Rect::of(shown.scaled(1, roundHalfToEven));
  if (spec.resize == Resize::Line) {
    const double width = std::ceil(shown.width / shown.height * input.height - 1e-9);
    return {0, 0, static_cast<int>(std::clamp<double>(width, 1, input.width)), input.height};
  }
  const double fit = std::min(input.width / shown.width, input.height / shown.height);
  if (spec.resize == Resize::LetterboxTopLeft) return Rect::of(shown.scaled(fit, roundDown));
  const auto beforeCrop = [&](int side) {
    return std::floor(static_cast<float>(side) / spec.cropFraction + 1e-3);
  };
  const double cover =
      std::max(beforeCrop(input.width) / shown.width, beforeCrop(input.height) / shown.height);
  const Size size = cropsCenter(spec.resize) ? shown.scaled(cover, roundDown)
                                             : shown.scaled(fit, roundHalfToEven);
  const auto half = [&](int margin) {
    return spec.resize == Resize::CenterCropRounded
               ? static_cast<int>(roundHalfToEven(margin / 2.0))
               : margin / 2;
  };
  return {half(input.width - size.width), half(input.height - size.height), size.width,
          size.height};
}

double pixelAspectOf(const ImageView& image) {
  constexpr double kMaxPixelAspect = 16;
  return std::clamp(image.pixelAspect, 1 / kMaxPixelAspect, kMaxPixelAspect);
}

}  // namespace

Mapping toShown(const ImageView& image) {
  const double aspect = pixelAspectOf(image);
  return Mapping::toUpright(image.orientation, image.size)
      .then(stepsOf(image.orientation).transpose ? Mapping{.yy = aspect} : Mapping{.xx = aspect});
}

Placement placeTurned(const PreprocessSpec& spec, const ImageView& image, const Box& box,
                      float angle, float lean) {
  const Shown shown{box.width, box.height};
  const Size input = inputSize(spec, shown);
  const Rect whole = target(spec, shown, input);
  return {Rect::of(image.size), input, intersection(whole, Rect::of(input)),
          toShown(image)
              .then(Mapping::rotation(-angle, box.center()))
              .then({.xy = -lean, .x0 = lean * box.center().y})
              .then(Mapping::between(box, whole.box())),
          true};
}

Placement place(const PreprocessSpec& spec, const ImageView& image, Rect region) {
  region = intersection(region, Rect::of(image.size));
  if (region.empty()) {
    fail("the region to infer on lies outside the ", image.size.width, "x", image.size.height,
         " picture");
  }
  const double aspect = spec.resize == Resize::Tiles ? 1 : pixelAspectOf(image);
  Shown shown{region.width * aspect, static_cast<double>(region.height)};
  if (stepsOf(image.orientation).transpose) std::swap(shown.width, shown.height);

  const Size input = inputSize(spec, shown);
  const Rect whole = target(spec, shown, input);
  const Mapping toTensor =
      Mapping::translation(-region.x, -region.y)
          .then(Mapping::toUpright(image.orientation, region.size()))
          .then(Mapping::scaling(uprightSize(region.size(), image.orientation), whole.size()))
          .then(Mapping::translation(whole.x, whole.y));
  // A tile that the picture does not fill repeats its edge, since padding would bleed into it.
  return {region, input,
          spec.resize == Resize::Tiles ? Rect::of(input) : intersection(whole, Rect::of(input)),
          toTensor};
}

Placement placeTrimmed(const PreprocessSpec& spec, const ImageView& image, Rect region) {
  Placement placement = place(spec, image, region);
  if (spec.trimStep == 0) return placement;
  // Some heads pick their best 300 cells, and need that many.
  constexpr int kLeastSide = 128;
  const auto trim = [&](int& side, int& start, int length) {
    const int steps = (std::max(length, kLeastSide) + spec.trimStep - 1) / spec.trimStep;
    side = std::min(side, steps * spec.trimStep);
    const int trimmed = spec.resize == Resize::Letterbox ? (side - length) / 2 : 0;
    return trimmed - std::exchange(start, trimmed);
  };
  Rect& content = placement.content;
  const int right = trim(placement.input.width, content.x, content.width);
  const int down = trim(placement.input.height, content.y, content.height);
  placement.toTensor = placement.toTensor.then(Mapping::translation(right, down));
  return placement;
}

}  // namespace vidette

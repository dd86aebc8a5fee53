#include "preprocess/crops.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace vidette {
namespace {

using Align = CropSpec::Align;
using Complex = std::complex<float>;

constexpr float kHalfTurn = std::numbers::pi_v<float>;
constexpr std::size_t kPalmKeypoints = 7;
constexpr std::size_t kBodyKeypoints = 4;
constexpr std::size_t kFaceKeypoints = 5;
constexpr std::size_t kBlazeFaceKeypoints = 6;

Complex at(const Object& object, std::size_t keypoint) {
  return {object.keypoints[keypoint].position.x, object.keypoints[keypoint].position.y};
}

/// The turn of a box whose own upward direction is `up`.
float angleOf(Complex up) {
  return std::arg(up * Complex(0, 1));
}

Crop square(Complex center, float side, float angle) {
  return {.box = boxAround({center.real(), center.imag()}, side, side), .angle = angle};
}

/// The square that puts the keypoints nearest, by least squares, to their places in ArcFace's
/// 112x112 picture.
Crop aroundFace(const Object& face) {
  std::vector<Complex> places{{38.2946F, 51.6963F},
                              {73.5318F, 51.5014F},
                              {56.0252F, 71.7366F},
                              {41.5493F, 92.3655F},
                              {70.7299F, 92.2041F}};
  if (face.keypoints.size() == kBlazeFaceKeypoints) {  // It has one point for the mouth.
    places[3] = (places[3] + places[4]) / 2.0F;
    places.pop_back();
  }
  Complex placeMean;
  Complex pointMean;
  for (std::size_t i = 0; i < places.size(); ++i) {
    placeMean += places[i] / static_cast<float>(places.size());
    pointMean += at(face, i) / static_cast<float>(places.size());
  }
  Complex product;
  float spread = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    product += (at(face, i) - pointMean) * std::conj(places[i] - placeMean);
    spread += std::norm(places[i] - placeMean);
  }
  const Complex turn = product / spread;
  return square(pointMean + turn * (Complex(56, 56) - placeMean), 112 * std::abs(turn),
                std::arg(turn));
}

// The figures for hands and bodies are those that MediaPipe's models were trained with.
Crop aroundHand(const Object& palm) {
  const Complex up = at(palm, 2) - at(palm, 0);
  const Complex center(palm.box.center().x, palm.box.center().y);
  return square(center + up / std::abs(up) * (palm.box.height / 2),
                2.6F * std::max(palm.box.width, palm.box.height), angleOf(up));
}

Crop aroundBody(const Object& body) {
  const Complex up = at(body, 1) - at(body, 0);
  return square(at(body, 0), 2.5F * std::abs(up), angleOf(up));
}

Crop alongText(const Object& line) {
  Crop crop{.box = line.box, .angle = line.angle};
  constexpr float kTall = 1.5F;
  if (crop.box.height >= kTall * crop.box.width) {
    crop = {.box = boxAround(line.box.center(), line.box.height, line.box.width),
            .angle = line.angle + kHalfTurn / 2};
  }
  constexpr float kSure = 0.9F;
  for (const Classification& found : line.classifications) {
    if (found.label == "180" && found.confidence > kSure) crop.angle += kHalfTurn;
  }
  return crop;
}

/// A plate that is seen at a slant: the parallelogram that is nearest to its four corners.
struct Slant {
  Complex center;
  Complex right;
  Complex down;

  /// Nothing unless the object's keypoints are such corners, in any order.
  static std::optional<Slant> of(const Object& object) {
    if (object.keypoints.size() != 4) return std::nullopt;
    std::array corners{at(object, 0), at(object, 1), at(object, 2), at(object, 3)};
    const auto x = [](Complex point) { return point.real(); };
    std::ranges::sort(corners, {}, x);
    for (const std::size_t side : {0, 2}) {
      if (corners[side].imag() > corners[side + 1].imag())
        std::swap(corners[side], corners[side + 1]);
    }
    const auto [topLeft, bottomLeft, topRight, bottomRight] = corners;
    const Slant slant{(topLeft + bottomLeft + topRight + bottomRight) / 4.0F,
                      (topRight + bottomRight - topLeft - bottomLeft) / 2.0F,
                      (bottomLeft + bottomRight - topLeft - topRight) / 2.0F};
    const float area = (slant.down * std::conj(slant.right)).imag();
    return area > object.box.area() / 4 ? std::optional(slant) : std::nullopt;
  }

  Crop crop() const {
    const Complex along = down * std::conj(right) / std::abs(right);
    return {.box = boxAround({center.real(), center.imag()}, std::abs(right), along.imag()),
            .angle = std::arg(right)};
  }

  /// How far its sides lean to the right for each pixel down.
  float lean() const {
    const Complex along = down * std::conj(right);
    return along.real() / along.imag();
  }
};

Crop cropOf(const PreprocessSpec& spec, const Object& object, const std::optional<Slant>& slant) {
  const CropSpec& rule = spec.crop;
  const std::size_t points = object.keypoints.size();
  Crop crop{.box = object.box, .angle = object.angle};
  float scale = rule.scale;
  if (rule.align == Align::Face && (points == kFaceKeypoints || points == kBlazeFaceKeypoints)) {
    crop = aroundFace(object);
  } else if (rule.align == Align::Hand && points == kPalmKeypoints) {
    crop = aroundHand(object);
  } else if (rule.align == Align::Body && points == kBodyKeypoints) {
    crop = aroundBody(object);
  } else if (rule.align == Align::Hand || rule.align == Align::Body) {
    scale *= 1.25F;
  } else if (rule.align == Align::Text) {
    crop = slant ? slant->crop() : alongText(object);
  }
  if (rule.upFrom >= 0 && std::max(rule.upFrom, rule.upTo) < std::ssize(object.keypoints))
    crop.angle = angleOf(at(object, rule.upTo) - at(object, rule.upFrom));

  float width = crop.box.width * scale;
  float height = crop.box.height * scale;
  if (rule.fill && spec.edges == EdgeLimits{}) {
    const float aspect = static_cast<float>(spec.size.width) / static_cast<float>(spec.size.height);
    width = std::max(width, height * aspect);
    height = width / aspect;
  }
  return {.box = boxAround(crop.box.center(), width, height), .angle = crop.angle};
}

/// Where tiles start along one side.
std::vector<int> tileStarts(int length, int tile, int rim) {
  std::vector<int> starts;
  for (int start = 0; start + tile < length; start += tile - 2 * rim) starts.push_back(start);
  starts.push_back(std::max(length - tile, 0));
  return starts;
}

}  // namespace

std::optional<PlacedCrop> placeObject(const PreprocessSpec& spec, const ImageView& image,
                                      const Object& object) {
  const Mapping shown = toShown(image);
  const Box frame = shown(Rect::of(image.size).box());
  Scene scene{.objects = {{.box = object.box,
                           .angle = object.angle,
                           .classifications = object.classifications,
                           .keypoints = object.keypoints}}};
  mapObjects(scene, shown, frame);
  if (scene.objects.empty()) return std::nullopt;
  Object& seen = scene.objects.front();
  const std::optional<Slant> slant =
      spec.crop.align == Align::Text ? Slant::of(seen) : std::nullopt;
  const Crop crop = cropOf(spec, seen, slant);
  constexpr float kLeastSide = 0.01F;
  if (!(std::min(crop.box.width, crop.box.height) > kLeastSide &&
        std::isfinite(crop.box.area() + crop.angle) && intersection(crop.box, frame).area() > 0)) {
    return std::nullopt;
  }

  // Whole pixels inside the picture can take the fast path.
  if (crop.angle == 0 && !spec.crop.fill && !slant) {
    const Rect region = intersection(covering(shown.inverse()(crop.box)), Rect::of(image.size));
    if (region.empty()) return std::nullopt;
    return PlacedCrop{place(spec, image, region), {.box = region.box()}};
  }
  seen = {.crops = {crop}};
  mapParts(seen, shown.inverse(), {});
  return PlacedCrop{placeTurned(spec, image, crop.box, crop.angle, slant ? slant->lean() : 0),
                    seen.crops.front()};
}

std::vector<Tile> tilesOf(const ImageView& image, Size input) {
  const Size tile = uprightSize(input, image.orientation);
  const int rim = std::min({8, tile.width / 4, tile.height / 4});
  std::vector<Tile> tiles;
  for (const int y : tileStarts(image.size.height, tile.height, rim)) {
    for (const int x : tileStarts(image.size.width, tile.width, rim)) {
      const Rect region = intersection({x, y, tile.width, tile.height}, Rect::of(image.size));
      const Rect inner{x > 0 ? x + rim : 0, y > 0 ? y + rim : 0, tile.width, tile.height};
      tiles.push_back({region, intersection(inner, region).box()});
    }
  }
  return tiles;
}

}  // namespace vidette

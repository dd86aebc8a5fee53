#include "draw/overlay.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "core/objects.hpp"

namespace vidette {
namespace {

constexpr Triple kPanelColor{32, 32, 32};

/// Steps of the golden ratio around the hue circle keep neighbouring numbers far apart.
Triple paletteColor(std::uint64_t index) {
  constexpr std::uint64_t kPeriod = 1 << 20;
  const double hue = std::fmod(static_cast<double>(index % kPeriod) * std::numbers::phi, 1.0) * 6;
  const auto channel = [&](double offset) {
    const double position = std::fmod(hue + offset, 6.0);
    return static_cast<float>(255 - 215 * std::clamp(std::min(position, 4 - position), 0.0, 1.0));
  };
  return {channel(5), channel(3), channel(1)};
}

std::string percent(float confidence) {
  return std::to_string(std::lround(confidence * 100)) + "%";
}

// Words are rendered apart, so that a changing score does not render the name again.
std::vector<std::string> wordsFor(const Object& object) {
  std::vector<std::string> words;
  if (!object.label.empty()) words.push_back(object.label);
  words.push_back(object.trackingId ? "#" + std::to_string(*object.trackingId)
                                    : percent(object.confidence));
  if (!object.classifications.empty()) words.push_back(object.classifications.front().label);
  return words;
}

void drawShape(Canvas& canvas, const Object& object, int thickness) {
  const Triple rgb = colorOf(object);
  if (object.angle == 0) {
    Rect rect = rounded(object.box);
    rect.width = std::max(rect.width, 1);
    rect.height = std::max(rect.height, 1);
    canvas.outline(rect, thickness, rgb);
  } else {
    const Point center = object.box.center();
    const double cosine = std::cos(object.angle);
    const double sine = std::sin(object.angle);
    const Mapping turn{cosine, -sine, center.x, sine, cosine, center.y};
    const float x = object.box.width / 2;
    const float y = object.box.height / 2;
    const std::array corners{Point{-x, -y}, Point{x, -y}, Point{x, y}, Point{-x, y}};
    for (std::size_t i = 0; i < corners.size(); ++i) {
      canvas.line(turn(corners[i]), turn(corners[(i + 1) % corners.size()]), thickness, rgb);
    }
  }
  const auto dot = static_cast<float>(2 * thickness);
  for (const Keypoint& keypoint : object.keypoints) {
    canvas.fill(rounded(boxAround(keypoint.position, dot, dot)), rgb);
  }
}

}  // namespace

Triple colorOf(const Object& object) {
  if (object.color) {
    const auto byte = [&](int shift) {
      return static_cast<float>((*object.color >> shift) & 0xFF);
    };
    return {byte(24), byte(16), byte(8)};
  }
  if (object.trackingId) return paletteColor(*object.trackingId);
  return paletteColor(object.classId >= 0 ? object.classId
                                          : std::hash<std::string>{}(object.label));
}

bool Overlay::hasAnythingToDraw(const Scene& scene) {
  return !scene.objects.empty() || !scene.classifications.empty();
}

void Overlay::draw(const Scene& scene, const ImageView& image, OverlayStyle style) {
  Canvas canvas(image);
  const Scene shown = upright(scene);
  const int extent = (canvas.size().width + canvas.size().height) / 2;
  if (style.thickness == 0) style.thickness = std::max(2, (extent + 200) / 400);
  if (style.fontSize == 0) style.fontSize = std::clamp(extent / 60, 12, 200);

  forEachObject(shown.objects,
                [&](const Object& object) { drawShape(canvas, object, style.thickness); });
  if (!style.labels) return;
  // After all the boxes, so that no line crosses a label.
  forEachObject(shown.objects, [&](const Object& object) {
    drawLabel(canvas, wordsFor(object), {object.box.x, object.box.y}, colorOf(object),
              style.fontSize);
  });
  float bottom = 0;
  for (const Classification& found : shown.classifications) {
    bottom += 1.5F * static_cast<float>(style.fontSize);
    drawLabel(canvas, {found.label, percent(found.confidence)}, {0, bottom}, kPanelColor,
              style.fontSize);
  }
}

void Overlay::drawLabel(Canvas& canvas, const std::vector<std::string>& words, Point corner,
                        Triple rgb, int fontSize) {
  const int gap = fontSize / 3;
  std::vector<std::shared_ptr<const Coverage>> pieces;
  Rect plate = rounded({corner.x, corner.y, 0, 0});
  plate.width = gap;
  for (const std::string& word : words) {
    const Size size = pieces.emplace_back(typesetter_.render(word, fontSize))->size;
    plate.width += size.width + gap;
    plate.height = std::max(plate.height, size.height);
  }
  plate.x = std::max(std::min(plate.x, canvas.size().width - plate.width), 0);
  plate.y = std::max(plate.y - plate.height, 0);
  canvas.fill(plate, rgb);

  constexpr float kLightPlate = 130;
  const float ink = ColorSpace{ColorModel::Yuv}.fromRgb(rgb)[0] > kLightPlate ? 0 : 255;
  int x = plate.x + gap;
  for (const auto& piece : pieces) {
    canvas.shade(*piece, x, plate.y, ink);
    x += piece->size.width + gap;
  }
}

}  // namespace vidette

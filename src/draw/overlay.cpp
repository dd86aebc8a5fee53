#include "draw/overlay.hpp"

#include <array>
#include <cmath>

#include "core/decoder_spec.hpp"

#include "draw/layers.hpp"

namespace vidette {
namespace {

constexpr Triple kPanelColor{32, 32, 32};
constexpr Triple kZoneColor{255, 220, 0};

std::string percent(float confidence) {
  return std::to_string(std::lround(confidence * 100)) + "%";
}

// Words are rendered apart, so that a changing score does not render the name again.
std::vector<std::string> wordsFor(const Object& object) {
  if (object.label == "text" && !object.text.empty()) return {object.text};
  std::vector<std::string> words;
  if (!object.label.empty()) words.push_back(object.label);
  words.push_back(object.trackingId ? "#" + std::to_string(*object.trackingId)
                                    : percent(object.confidence));
  const std::string* stage = nullptr;
  for (const Classification& found : object.classifications) {
    // The best of each stage.
    if (stage == nullptr || *stage != found.stage) words.push_back(found.label);
    stage = &found.stage;
  }
  if (!object.text.empty()) words.push_back(object.text);
  if (object.speedKmh)
    words.insert(words.end(), {std::to_string(std::lround(*object.speedKmh)), "km/h"});
  return words;
}

void drawSkeleton(Canvas& canvas, const Object& object, int thickness, Triple rgb) {
  const std::vector<Keypoint>& points = object.keypoints;
  const auto shows = [&](int index) {
    return index >= 0 && index < std::ssize(points) && points[index].confidence >= kUsualConfidence;
  };
  for (const auto [from, to] : object.links) {
    if (shows(from) && shows(to))
      canvas.line(points[from].position, points[to].position, thickness, rgb);
  }
  const auto dot = static_cast<float>(2 * thickness);
  for (int i = 0; i < std::ssize(points); ++i) {
    if (!shows(i)) continue;
    canvas.fill(rounded(boxAround(points[i].position, dot + 2, dot + 2)), kPanelColor);
    canvas.fill(rounded(boxAround(points[i].position, dot, dot)),
                rgbOf(points[i].color.value_or(0xFFFFFFFF)));
  }
}

void drawBox(Canvas& canvas, const Object& object, int thickness, Triple rgb) {
  if (object.angle == 0) {
    Rect rect = rounded(object.box);
    rect.width = std::max(rect.width, 1);
    rect.height = std::max(rect.height, 1);
    canvas.outline(rect, thickness, rgb);
  } else {
    const std::array<Point, 4> corners = cornersOf(object.box, object.angle);
    for (std::size_t i = 0; i < corners.size(); ++i)
      canvas.line(corners[i], corners[(i + 1) % corners.size()], thickness, rgb);
  }
}

struct Look {
  Triple rgb;
  bool boxed;
};

/// A skeleton that a chained model found is drawn as part of its parent.
template <typename Visit>
void forEachLook(const std::vector<Object>& objects, const Visit& visit,
                 const Object* parent = nullptr) {
  for (const Object& object : objects) {
    const bool isPart = parent != nullptr && !object.links.empty();
    visit(object, Look{colorOf(isPart ? *parent : object), !isPart});
    forEachLook(object.objects, visit, &object);
  }
}

Point labelCorner(const Object& object) {
  if (object.angle == 0) return {object.box.x, object.box.y};
  return std::ranges::min(cornersOf(object.box, object.angle), {},
                          [](Point corner) { return corner.x + corner.y; });
}

void drawZone(Canvas& canvas, const ZoneState& zone, int thickness) {
  for (std::size_t i = 0; i < zone.points.size(); ++i)
    canvas.line(zone.points[i], zone.points[(i + 1) % zone.points.size()], thickness, kZoneColor);
  if (zone.arrow.size() != 2) return;
  const Point tip = zone.arrow[1];
  const Point back{(zone.arrow[0].x + 2 * tip.x) / 3, (zone.arrow[0].y + 2 * tip.y) / 3};
  constexpr double kBarb = 0.6;
  for (const Point end :
       {zone.arrow[0], Mapping::rotation(kBarb, tip)(back), Mapping::rotation(-kBarb, tip)(back)})
    canvas.line(end, tip, thickness, kZoneColor);
}

std::vector<std::string> wordsFor(const ZoneState& zone) {
  if (zone.arrow.empty()) return {zone.name, std::to_string(zone.occupancy)};
  const bool named = !zone.directions.empty();
  return {zone.name, named ? zone.directions[0] : "in", std::to_string(zone.in),
          named ? zone.directions[1] : "out", std::to_string(zone.out)};
}

template <typename Holder>
void drawMaps(const ImageView& image, const Holder& holder) {
  if (!holder.depth.cells.empty()) drawDepth(image, holder.depth);
  if (!holder.segmentation.cells.empty()) drawSegmentation(image, holder.segmentation);
}

}  // namespace

bool Overlay::hasAnythingToDraw(const Scene& scene) {
  return !scene.objects.empty() || !scene.zones.empty() || !scene.classifications.empty() ||
         !scene.text.empty() || !scene.segmentation.cells.empty() || !scene.depth.cells.empty() ||
         !scene.enlargement.tiles.empty();
}

void Overlay::draw(const Scene& scene, const ImageView& image, OverlayStyle style) {
  drawEnlargement(image, scene.enlargement);
  drawMaps(image, scene);
  forEachLook(scene.objects, [&](const Object& object, Look look) {
    drawMaps(image, object);
    if (!object.mask.empty()) drawMask(image, object, look.rgb);
  });

  Canvas canvas(image);
  const Scene shown = upright(scene);
  const int extent = (canvas.size().width + canvas.size().height) / 2;
  if (style.thickness == 0) style.thickness = std::max(2, (extent + 200) / 400);
  if (style.fontSize == 0) style.fontSize = std::clamp(extent / 60, 12, 200);
  for (const ZoneState& zone : shown.zones) drawZone(canvas, zone, style.thickness);

  forEachLook(shown.objects, [&](const Object& object, Look look) {
    if (look.boxed) drawBox(canvas, object, style.thickness, look.rgb);
    drawSkeleton(canvas, object, style.thickness, look.rgb);
  });
  if (!style.labels) return;
  // After all the boxes, so that no line crosses a label.
  forEachLook(shown.objects, [&](const Object& object, Look look) {
    if (look.boxed)
      drawLabel(canvas, wordsFor(object), labelCorner(object), look.rgb, style.fontSize);
  });
  for (const ZoneState& zone : shown.zones) {
    if (!zone.points.empty())
      drawLabel(canvas, wordsFor(zone),
                std::ranges::min(zone.points, {}, [](Point point) { return point.x + point.y; }),
                kZoneColor, style.fontSize);
  }
  drawPanel(canvas, shown, style.fontSize);
}

void Overlay::drawPanel(Canvas& canvas, const Scene& scene, int fontSize) {
  float bottom = 0;
  const auto addLine = [&](const std::vector<std::string>& words, Triple rgb) {
    bottom += 1.5F * static_cast<float>(fontSize);
    if (bottom <= static_cast<float>(canvas.size().height) ||
        bottom < 2 * static_cast<float>(fontSize))
      drawLabel(canvas, words, {0, bottom}, rgb, fontSize);
  };
  if (!scene.text.empty()) addLine({scene.text}, kPanelColor);
  for (const Classification& found : scene.classifications)
    addLine({found.label, percent(found.confidence)}, found.color ? colorOf(found) : kPanelColor);
  constexpr float kLeastShare = 0.002F;
  for (const Classification& found : scene.segmentation.classes) {
    if (!isBackground(found) && found.confidence >= kLeastShare)
      addLine({found.label}, colorOf(found));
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

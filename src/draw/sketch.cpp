#include "draw/sketch.hpp"

#include <pango/pangocairo.h>

#include <cmath>
#include <cstring>

#include "core/rect.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {

struct Sketch::Parts {
  Owned<cairo_surface_t, cairo_surface_destroy> surface;
  Owned<cairo_t, cairo_destroy> context;

  std::uint32_t* row(int y) const {
    return reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(surface.get()) +
                                            std::ptrdiff_t{y} *
                                                cairo_image_surface_get_stride(surface.get()));
  }
};

Sketch::Sketch(const Image& picture, Size frame)
    : parts_(std::make_unique<Parts>()),
      size_(picture.size),
      frame_(frame == Size{} ? size_ : frame),
      unit_(static_cast<float>(std::max(frame_.width, frame_.height)) / 1000) {
  parts_->surface.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, size_.width, size_.height));
  if (cairo_surface_status(parts_->surface.get()) != CAIRO_STATUS_SUCCESS)
    fail("cannot draw a picture of ", size_.width, "x", size_.height);
  const std::uint8_t* rgb = picture.rgb.data();
  for (int y = 0; y < size_.height; ++y) {
    std::uint32_t* row = parts_->row(y);
    for (int x = 0; x < size_.width; ++x, rgb += 3) row[x] = rgb[0] << 16 | rgb[1] << 8 | rgb[2];
  }
  cairo_surface_mark_dirty(parts_->surface.get());
  parts_->context.reset(cairo_create(parts_->surface.get()));
  cairo_t* cairo = parts_->context.get();
  cairo_scale(cairo, 1.0 * size_.width / frame_.width, 1.0 * size_.height / frame_.height);
  cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
}

Sketch::~Sketch() = default;

void Sketch::trace(std::span<const Point> points, Triple rgb, float opacity) {
  cairo_t* cairo = parts_->context.get();
  cairo_new_path(cairo);
  for (const Point point : points) cairo_line_to(cairo, point.x, point.y);
  cairo_set_source_rgba(cairo, rgb[0] / 255, rgb[1] / 255, rgb[2] / 255, opacity);
}

void Sketch::stroke(std::span<const Point> points, Triple rgb, float width, float opacity) {
  trace(points, rgb, opacity);
  cairo_set_line_width(parts_->context.get(), width * unit_);
  cairo_stroke(parts_->context.get());
}

void Sketch::fill(std::span<const Point> polygon, Triple rgb, float opacity) {
  trace(polygon, rgb, opacity);
  cairo_set_fill_rule(parts_->context.get(), CAIRO_FILL_RULE_EVEN_ODD);
  cairo_fill(parts_->context.get());
}

void Sketch::dot(Point at, Triple rgb, float width) {
  stroke(std::array{at, at}, {0, 0, 0}, width + 3);
  stroke(std::array{at, at}, rgb, width);
}

void Sketch::arrowhead(Point from, Point to, Triple rgb, float width) {
  const float length = std::hypot(to.x - from.x, to.y - from.y);
  if (length == 0) return;
  const Point step{(to.x - from.x) * width * unit_ / length,
                   (to.y - from.y) * width * unit_ / length};
  fill(std::array<Point, 3>{{{to.x + step.x / 2, to.y + step.y / 2},
                             {to.x - step.x - step.y / 2, to.y - step.y + step.x / 2},
                             {to.x - step.x + step.y / 2, to.y - step.y - step.x / 2}}},
       rgb, 1);
}

void Sketch::label(const std::string& text, Point at, Point side, Triple rgb, float size) {
  cairo_t* cairo = parts_->context.get();
  const Owned<PangoLayout, g_object_unref> layout(pango_cairo_create_layout(cairo));
  const Owned<PangoFontDescription, pango_font_description_free> font(
      pango_font_description_from_string("Sans"));
  pango_font_description_set_absolute_size(font.get(), 17 * size * unit_ * PANGO_SCALE);
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_text(layout.get(), validUtf8(excerpt(text)).c_str(), -1);
  PangoRectangle extent{};
  pango_layout_get_extents(layout.get(), nullptr, &extent);
  const float margin = 3 * unit_;
  const float width = static_cast<float>(extent.width) / PANGO_SCALE + 2 * margin;
  const float height = static_cast<float>(extent.height) / PANGO_SCALE;
  const Box whole = Rect::of(frame_).box();
  const float x = std::max(std::min(at.x + (side.x - 1) * width / 2, whole.width - width), 0.0F);
  const float y = std::max(std::min(at.y + (side.y - 1) * height / 2, whole.height - height), 0.0F);
  fill(std::array<Point, 4>{{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}}},
       {0, 0, 0}, 0.7F);
  trace(std::array{Point{x + margin, y}}, rgb, 1);
  pango_cairo_show_layout(cairo, layout.get());
}

void Sketch::shapes(const std::vector<ZoneState>& shapes) {
  constexpr Triple kZone{70, 220, 255};
  constexpr Triple kLine{255, 220, 0};
  for (const ZoneState& shape : shapes) {
    std::vector<Point> edge = shape.points;
    edge.push_back(edge.front());
    const bool line = !shape.arrow.empty();
    if (!line) fill(edge, kZone, 0.1F);
    stroke(edge, {0, 0, 0}, 5, 0.6F);
    stroke(edge, line ? kLine : kZone, 3);
  }
  for (const ZoneState& shape : shapes) {
    const bool line = !shape.arrow.empty();
    const Point corner =
        std::ranges::min(shape.points, {}, [](Point own) { return own.x + own.y; });
    // Clear of any scale along the picture's edges.
    label(shape.name, {std::max(corner.x, 60 * unit_), std::max(corner.y, 30 * unit_)}, {1, 1},
          line ? kLine : kZone);
    for (std::size_t i = 0; line && i < 2; ++i) {
      const Point tail = shape.arrow[i];
      const Point tip = shape.arrow[1 - i];
      const float reach = std::max(std::abs(tip.x - tail.x), std::abs(tip.y - tail.y)) * 0.8F;
      const std::string word = i == 0 ? "in" : "out";
      stroke(shape.arrow, kLine, 3);
      arrowhead(tail, tip, kLine, 13);
      label(shape.directions.empty() ? word : concat(shape.directions[i], " (", word, ")"), tip,
            {(tip.x - tail.x) / reach, (tip.y - tail.y) / reach * 1.3F}, kLine);
    }
  }
}

Image Sketch::image() const {
  cairo_surface_flush(parts_->surface.get());
  Image picture{size_, std::vector<std::uint8_t>(std::size_t{3} * size_.width * size_.height)};
  std::uint8_t* rgb = picture.rgb.data();
  for (int y = 0; y < size_.height; ++y) {
    for (const std::uint32_t pixel : std::span(parts_->row(y), size_.width)) {
      for (const int shift : {16, 8, 0}) *rgb++ = pixel >> shift & 0xFF;
    }
  }
  return picture;
}

std::string Sketch::png() const {
  std::string bytes;
  const auto append = [](void* target, const unsigned char* data, unsigned count) {
    static_cast<std::string*>(target)->append(reinterpret_cast<const char*>(data), count);
    return CAIRO_STATUS_SUCCESS;
  };
  const cairo_status_t status =
      cairo_surface_write_to_png_stream(parts_->surface.get(), append, &bytes);
  if (status != CAIRO_STATUS_SUCCESS) fail("cannot encode a PNG: ", cairo_status_to_string(status));
  return bytes;
}

}  // namespace vidette

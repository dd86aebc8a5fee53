#include "draw/typesetter.hpp"

#include <pango/pangocairo.h>

#include <cstring>

#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxRemembered = 1024;
constexpr std::size_t kMaxTextBytes = 512;
constexpr int kMaxWidthInEms = 20;

using FontDescription = Owned<PangoFontDescription, pango_font_description_free>;

FontDescription labelFont() {
  return FontDescription(pango_font_description_from_string("DejaVu Sans,Sans"));
}

/// Pango's default font map belongs to one thread, and streaming threads come and go.
Owned<PangoContext, g_object_unref> newContext() {
  const Owned<PangoFontMap, g_object_unref> map(pango_cairo_font_map_new());
  return Owned<PangoContext, g_object_unref>(pango_font_map_create_context(map.get()));
}

}  // namespace

struct Typesetter::Fonts {
  Owned<PangoContext, g_object_unref> context = newContext();
  Owned<PangoLayout, g_object_unref> layout{pango_layout_new(context.get())};

  Coverage draw(const std::string& text, int pixelSize) const {
    const FontDescription font = labelFont();
    pango_font_description_set_absolute_size(font.get(), pixelSize * PANGO_SCALE);
    pango_layout_set_font_description(layout.get(), font.get());
    pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
    pango_layout_set_width(layout.get(), kMaxWidthInEms * pixelSize * PANGO_SCALE);
    pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
    pango_layout_set_text(layout.get(), validUtf8(text.substr(0, kMaxTextBytes)).c_str(), -1);
    PangoRectangle extent{};
    pango_layout_get_pixel_extents(layout.get(), nullptr, &extent);

    // Every script sits on one baseline, whatever the line height of its font.
    const int baseline = pixelSize + pixelSize / 20;
    const Size size{std::max(extent.width, 1), pixelSize * 7 / 5};
    const Owned<cairo_surface_t, cairo_surface_destroy> surface(
        cairo_image_surface_create(CAIRO_FORMAT_A8, size.width, size.height));
    const Owned<cairo_t, cairo_destroy> cairo(cairo_create(surface.get()));
    cairo_move_to(cairo.get(), -extent.x,
                  baseline - PANGO_PIXELS(pango_layout_get_baseline(layout.get())));
    pango_cairo_show_layout(cairo.get(), layout.get());
    cairo_surface_flush(surface.get());

    Coverage coverage{size, {}};
    const unsigned char* row = cairo_image_surface_get_data(surface.get());
    if (row == nullptr) return {};
    for (int y = 0; y < size.height; ++y, row += cairo_image_surface_get_stride(surface.get())) {
      coverage.values.insert(coverage.values.end(), row, row + size.width);
    }
    return coverage;
  }
};

Typesetter::Typesetter() = default;
Typesetter::~Typesetter() = default;

std::shared_ptr<const Coverage> Typesetter::render(const std::string& text, int pixelSize) {
  if (pixelSize != pixelSize_ || rendered_.size() > kMaxRemembered) rendered_.clear();
  pixelSize_ = pixelSize;
  std::shared_ptr<const Coverage>& coverage = rendered_[text];
  if (!coverage) {
    if (!fonts_) fonts_ = std::make_unique<Fonts>();
    coverage = std::make_shared<Coverage>(fonts_->draw(text, pixelSize));
  }
  return coverage;
}

std::string labelFontFamily() {
  const auto context = newContext();
  const Owned<PangoFont, g_object_unref> font(
      pango_context_load_font(context.get(), labelFont().get()));
  if (!font) return {};
  const FontDescription found(pango_font_describe(font.get()));
  const char* family = pango_font_description_get_family(found.get());
  return family != nullptr ? family : "";
}

}  // namespace vidette

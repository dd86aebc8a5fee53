#include <cmath>
#include <utility>

#include "gst/gl/device.hpp"
#include "gst/gl/gl.hpp"

namespace vidette::gl {
namespace {

static_assert(GlWorker::kGlAccess == GST_MAP_GL);

std::array<float, 2> apply(const Mapping& map, double x, double y) {
  return {static_cast<float>(map.xx * x + map.xy * y + map.x0),
          static_cast<float>(map.yx * x + map.yy * y + map.y0)};
}

/// Two triangles over a rectangle of a target. `valueAt` takes a corner.
template <typename ValueAt>
void addQuad(std::vector<Vertex>& corners, const Rect& rect, Size target, const ValueAt& valueAt) {
  const auto clip = [](int at, int length) {
    return 2 * static_cast<float>(at) / static_cast<float>(length) - 1;
  };
  for (const int corner : {0, 1, 2, 2, 1, 3}) {
    const int x = corner % 2 == 0 ? rect.x : rect.right();
    const int y = corner < 2 ? rect.y : rect.bottom();
    corners.push_back({{clip(x, target.width), clip(y, target.height)}, valueAt(x, y)});
  }
}

/// An affine map of levels as one of fractions. Each row is the component of that index.
void setColorMap(GstGLShader* shader, const char* name, const std::array<Triple, 4>& columns,
                 std::array<std::size_t, 3> rows) {
  std::array<float, 16> matrix{};
  for (std::size_t column = 0; column < 4; ++column) {
    for (std::size_t row = 0; row < 3; ++row)
      matrix[4 * column + row] = columns[column][rows[row]] / (column == 3 ? 255.0F : 1.0F);
  }
  gst_gl_shader_set_uniform_matrix_4fv(shader, name, 1, FALSE, matrix.data());
}

class Textures final : public DevicePicture {
 public:
  Textures(std::shared_ptr<Device> device, const GlWorker::Frame& frame)
      : device_(std::move(device)), frame_(frame), planes_(GST_VIDEO_FRAME_N_PLANES(frame.mapped)) {
    if (planes_ == 2 && gst_gl_memory_get_texture_format(memoryOf(1)) == GST_GL_LUMINANCE_ALPHA)
      fail(
          "this GPU has no two-channel textures. Convert to RGBA with glcolorconvert before this "
          "element.");
  }

  void read(const Reading& reading, std::uint8_t* rgba) override {
    device_->run([&] {
      awaitProducer();
      device_->aimAt(device_->loadScratch(reading.size, nullptr, false), reading.size);
      GstGLShader* shader = device_->reader.get();
      gst_gl_shader_use(shader);
      describePlanes(shader);
      const Mapping& map = reading.toStored;
      const auto reach = [](double a, double b) {
        return static_cast<float>(std::max(std::hypot(a, b), 1.0));
      };
      const Box region = reading.region.box();
      gst_gl_shader_set_uniform_1i(shader, "kind",
                                   reading.means ? 3 : static_cast<int>(reading.filter));
      gst_gl_shader_set_uniform_2f(shader, "reach", reach(map.xx, map.xy), reach(map.yx, map.yy));
      gst_gl_shader_set_uniform_4f(shader, "region", region.x, region.y, region.right(),
                                   region.bottom());
      gst_gl_shader_set_uniform_1f(shader, "outside", reading.outside.value_or(-1) / 255);
      std::vector<Vertex> corners;
      addQuad(corners, Rect::of(reading.size), reading.size, [&](int x, int y) {
        const auto [storedX, storedY] = apply(map, x, y);
        return std::array<float, 4>{storedX, storedY};
      });
      device_->drawTriangles(shader, corners);
      device_->api.ReadPixels(0, 0, reading.size.width, reading.size.height, GL_RGBA,
                              GL_UNSIGNED_BYTE, rgba);
      device_->tidy();
    });
    *frame_.bytesMoved += std::uint64_t{4} * reading.size.width * reading.size.height;
  }

  void draw(Patch patch) override { patches_.push_back(std::move(patch)); }

  void finish() override {
    if (patches_.empty()) return;
    device_->run([&] {
      awaitProducer();
      gst_gl_shader_use(device_->drawer.get());
      device_->api.Enable(GL_BLEND);
      device_->api.BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                                     GL_ONE_MINUS_SRC_ALPHA);
      for (unsigned plane = 0; plane < planes_; ++plane) drawOn(plane);
      device_->tidy();
      if (GstGLSyncMeta* sync = gst_buffer_get_gl_sync_meta(frame_.mapped->buffer))
        gst_gl_sync_meta_set_sync_point(sync, device_->context());
    });
    patches_.clear();
  }

 private:
  GstGLMemory* memoryOf(unsigned plane) const {
    return GST_GL_MEMORY_CAST(frame_.mapped->map[plane].memory);
  }

  Size sizeOf(unsigned plane) const {
    return {gst_gl_memory_get_texture_width(memoryOf(plane)),
            gst_gl_memory_get_texture_height(memoryOf(plane))};
  }

  void awaitProducer() const {
    if (GstGLSyncMeta* sync = gst_buffer_get_gl_sync_meta(frame_.mapped->buffer))
      gst_gl_sync_meta_wait(sync, device_->context());
  }

  void describePlanes(GstGLShader* shader) const {
    constexpr std::array kSamplers{"plane0", "plane1", "plane2"};
    for (unsigned unit = 0; unit < kSamplers.size(); ++unit) {
      device_->bind(unit, memoryOf(std::min(unit, planes_ - 1))->tex_id, true);
      gst_gl_shader_set_uniform_1i(shader, kSamplers[unit], static_cast<int>(unit));
    }
    gst_gl_shader_set_uniform_1i(shader, "planes", static_cast<int>(planes_));
    for (const auto& [name, size] :
         {std::pair("lumaSize", sizeOf(0)), {"chromaSize", sizeOf(planes_ - 1)}})
      gst_gl_shader_set_uniform_2f(shader, name, static_cast<float>(size.width),
                                   static_cast<float>(size.height));
    gst_gl_shader_set_uniform_2f(shader, "chromaScale", 0.5F, 0.5F);
    gst_gl_shader_set_uniform_2f(shader, "chromaShift", frame_.chroma.cositedX ? 0.25F : 0,
                                 frame_.chroma.cositedY ? 0.25F : 0);
    setColorMap(shader, "toRgb", frame_.toRgb, {0, 1, 2});
  }

  void drawOn(unsigned plane) {
    GstGLShader* shader = device_->drawer.get();
    const Size size = sizeOf(plane);
    device_->aimAt(memoryOf(plane)->tex_id, size);
    setColorMap(shader, "toPlane", frame_.fromRgb, {plane, std::min(plane + 1, 2U), 2});
    gst_gl_shader_set_uniform_1i(shader, "source", 0);
    device_->loadScratch({1, 1}, nullptr,
                         false);  // So that the target is not also bound to be read.
    std::vector<Vertex> corners;
    const auto flush = [&](bool textured) {
      gst_gl_shader_set_uniform_1i(shader, "textured", textured ? 1 : 0);
      if (!corners.empty()) device_->drawTriangles(shader, std::exchange(corners, {}));
    };
    const int shift = plane > 0 ? 1 : 0;
    for (const Patch& patch : patches_) {
      if (plane > 0 && patch.lumaOnly) continue;
      // Every sample that the rectangle touches.
      Rect rect{patch.rect.x >> shift, patch.rect.y >> shift};
      rect.width = ((patch.rect.right() - 1) >> shift) - rect.x + 1;
      rect.height = ((patch.rect.bottom() - 1) >> shift) - rect.y + 1;
      if (patch.rgba.empty()) {
        const auto [red, green, blue] = patch.color;
        addQuad(corners, rect, size, [=](int /*x*/, int /*y*/) {
          return std::array{red / 255, green / 255, blue / 255, 1.0F};
        });
        continue;
      }
      flush(false);
      device_->loadScratch(patch.size, patch.rgba.data(), patch.smooth);
      *frame_.bytesMoved += patch.rgba.size();
      // As on the CPU, a subsampled component takes the ink of its first pixel.
      addQuad(corners, rect, size, [&](int x, int y) {
        const auto [u, v] =
            apply(patch.toPatch, (x << shift) - 0.5 * shift, (y << shift) - 0.5 * shift);
        return std::array<float, 4>{u / static_cast<float>(patch.size.width),
                                    v / static_cast<float>(patch.size.height)};
      });
      flush(true);
    }
    flush(false);
  }

  std::shared_ptr<Device> device_;
  GlWorker::Frame frame_;
  unsigned planes_;
  std::vector<Patch> patches_;
};

class Worker final : public GlWorker {
 public:
  std::unique_ptr<DevicePicture> open(const Frame& frame) override {
    GstMemory* memory = frame.mapped->map[0].memory;
    if (!gst_is_gl_memory(memory)) fail("the caps promise GL memory, but the buffer has none");
    GstGLContext* context = GST_GL_BASE_MEMORY_CAST(memory)->context;
    if (!device_ || device_->context() != context) device_ = std::make_shared<Device>(context);
    return std::make_unique<Textures>(device_, frame);
  }

  std::string rendererOf(GstMemory* texture) override {
    const Device device(GST_GL_BASE_MEMORY_CAST(texture)->context);
    std::string name;
    device.run([&] { name = reinterpret_cast<const char*>(device.api.GetString(GL_RENDERER)); });
    return name;
  }

 private:
  std::shared_ptr<Device> device_;
};

}  // namespace
}  // namespace vidette::gl

vidette::GlWorker* vidette_gl_v1() {
  return new vidette::gl::Worker;
}

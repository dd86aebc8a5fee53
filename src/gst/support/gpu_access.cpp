#include "gst/support/gpu_access.hpp"

#include "util/fail.hpp"
#include "util/installation.hpp"

namespace vidette {
namespace {

std::array<Triple, 4> columnsOf(const ColorSpace& color,
                                Triple (ColorSpace::*convert)(Triple) const) {
  std::array<Triple, 4> columns{};
  columns[3] = (color.*convert)({0, 0, 0});
  for (std::size_t column = 0; column < 3; ++column) {
    Triple full{};
    full[column] = 255;
    const Triple converted = (color.*convert)(full);
    for (std::size_t row = 0; row < 3; ++row)
      columns[column][row] = (converted[row] - columns[3][row]) / 255;
  }
  return columns;
}

}  // namespace

bool isOnGl(const GstCaps* caps) {
  return caps != nullptr && gst_caps_get_size(caps) > 0 &&
         gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:GLMemory");
}

void GpuAccess::declare(Properties& properties) {
  properties.flag("require-zero-copy",
                  "Fail with an error if a whole frame is in CPU memory, or a tensor has to be "
                  "copied from the GPU",
                  required_);
  properties.counter("bytes-moved", "Bytes copied between the GPU and the CPU",
                     [this] { return bytesMoved_->load(); });
}

void GpuAccess::allowOnCpu(const char* why) const {
  if (required_) fail("require-zero-copy is set, but ", why);
}

std::unique_ptr<DevicePicture> GpuAccess::open(const GstVideoFrame& mapped, const ImageView& view) {
  if (!worker_)
    worker_.reset(
        reinterpret_cast<decltype(&vidette_gl_v1)>(symbolOfPart("gl", "vidette_gl_v1"))());
  return worker_->open({&mapped, columnsOf(view.color, &ColorSpace::toRgb),
                        columnsOf(view.color, &ColorSpace::fromRgb), view.components[1].sampling,
                        bytesMoved_.get()});
}

}  // namespace vidette

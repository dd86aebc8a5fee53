#include "support/basics.hpp"

#include <glib.h>
#include <cstdlib>
#include <fstream>

namespace vidette::test {

testing::Matcher<Box> near(Box expected, float tolerance) {
  using testing::FloatNear;
  return testing::AllOf(
      testing::Field("x", &Box::x, FloatNear(expected.x, tolerance)),
      testing::Field("y", &Box::y, FloatNear(expected.y, tolerance)),
      testing::Property("right", &Box::right, FloatNear(expected.right(), tolerance)),
      testing::Property("bottom", &Box::bottom, FloatNear(expected.bottom(), tolerance)));
}

std::string errorOf(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

bool useSoftwareGpu() {
  const char* drivers = g_getenv("VIDETTE_TEST_VULKAN");
  EXPECT_TRUE(drivers != nullptr || g_getenv("CI") == nullptr) << "nothing may be missing in CI";
  if (drivers == nullptr) return false;
  g_setenv("VK_DRIVER_FILES", drivers, TRUE);
  g_setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1", TRUE);
  return true;
}

std::string tinyModel(const std::string& name) {
  return VIDETTE_TEST_BUILD "/models/" + name + ".onnx";
}

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "vidette test XXXXXX";
  path_ = mkdtemp(pattern.data());
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

RgbPicture::RgbPicture(Size size)
    : bytes(static_cast<std::size_t>(3) * size.width * size.height), size_(size) {}

void RgbPicture::paint(const Rect& rect, std::array<std::uint8_t, 3> rgb) {
  const ImageView image = view();
  for (int y = rect.y; y < rect.bottom(); ++y) {
    for (int x = rect.x; x < rect.right(); ++x)
      std::ranges::copy(rgb, image.components[0].at(x, y));
  }
}

ImageView RgbPicture::view() {
  ImageView image{.size = size_};
  for (std::size_t i = 0; i < 3; ++i) {
    image.components[i] = {&bytes[i], std::ptrdiff_t{3} * size_.width, {.step = 3}};
  }
  return image;
}

}  // namespace vidette::test

#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/image_view.hpp"
#include "core/rect.hpp"
#include "vidette/error.hpp"
#include "vidette/scene.hpp"

namespace vidette {

inline void PrintTo(const Box& box, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << box.width << "x" << box.height << " at " << box.x << "," << box.y;
}

namespace test {

using testing::ElementsAre;
using testing::HasSubstr;

/// Every edge within `tolerance` pixels.
testing::Matcher<Box> near(Box expected, float tolerance = 0.01F);

/// The message of the Error that `body` throws, or a note that it threw none.
std::string errorOf(const std::function<void()>& body);

/// A model from tiny_models.py.
std::string tinyModel(const std::string& name);

/// Makes Mesa's software driver this process's GPU. False if scripts/test has not installed it.
bool useSoftwareGpu();

/// A folder that is removed with the object.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }
  std::string write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

/// A black, packed RGB picture.
class RgbPicture {
 public:
  explicit RgbPicture(Size size);

  void paint(const Rect& rect, std::array<std::uint8_t, 3> rgb);
  ImageView view();
  std::vector<std::uint8_t> bytes;

 private:
  Size size_;
};

}  // namespace test
}  // namespace vidette

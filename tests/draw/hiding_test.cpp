#include "draw/hiding.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/mapping.hpp"
#include "draw/hidden_shapes.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

RC_GTEST_PROP(Hiding, AnAreaCoversEveryPixelOfItsPolygonAndLittleElse, ()) {
  // Long ones are worked out in coarser cells.
  const Size size{*rc::gen::element(41, 64, 1025, 2051), *rc::gen::element(9, 24)};
  const auto orientation = static_cast<Orientation>(*rc::gen::inRange(0, 8));
  const auto share = [](int least, int most) {
    return std::to_string(*rc::gen::resize(100, rc::gen::inRange(least, most))) + "%";
  };
  const std::string area = share(-20, 30) + "," + share(-20, 30) + "," + share(70, 120) + "," +
                           share(-20, 30) + "," + share(0, 100) + "," + share(70, 120);
  std::vector<Secret> secrets;
  FixedAreas().addTo(secrets, {.size = size, .orientation = orientation}, {.areas = {area}});

  // A chequerboard, whose means are far from both of its levels.
  std::vector<std::uint8_t> pixels(std::size_t{3} * size.width * size.height);
  const ImageView image = ImageView::packed(pixels.data(), size, 3);
  const auto level = [](int x, int y) { return (x + y) % 2 * 255; };
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) *image.components[0].at(x, y) = level(x, y);
  }
  hide(image, secrets);

  const std::vector<Point> corners = outlineOfArea(area).in(uprightSize(size, orientation));
  const Mapping toUpright = Mapping::toUpright(orientation, size);
  int wrong = 0;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const float distance = distanceOutside(corners, toUpright(Rect{x, y, 1, 1}.box().center()));
      const bool hidden = *image.components[0].at(x, y) != level(x, y);
      wrong += (hidden ? distance > 20 : distance == 0) ? 1 : 0;
    }
  }
  RC_ASSERT(wrong == 0);
}

}  // namespace
}  // namespace vidette::test

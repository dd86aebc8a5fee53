#include "draw/colors.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vidette {
namespace {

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

template <typename Item>
Triple classColor(const Item& item) {
  return paletteColor(item.classId >= 0 ? item.classId : std::hash<std::string>{}(item.label));
}

}  // namespace

Triple rgbOf(std::uint32_t color) {
  const auto byte = [&](int shift) { return static_cast<float>((color >> shift) & 0xFF); };
  return {byte(24), byte(16), byte(8)};
}

Triple colorOf(const Object& object) {
  if (object.color) return rgbOf(*object.color);
  return object.trackingId ? paletteColor(*object.trackingId) : classColor(object);
}

Triple colorOf(const Classification& found) {
  return found.color ? rgbOf(*found.color) : classColor(found);
}

Triple heatColor(float level) {
  constexpr std::array<Triple, 5> kStops{
      {{0, 0, 8}, {84, 20, 120}, {186, 54, 100}, {250, 140, 70}, {252, 250, 190}}};
  const float position = level * (kStops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), kStops.size() - 2);
  Triple rgb{};
  for (std::size_t i = 0; i < 3; ++i)
    rgb[i] =
        std::lerp(kStops[below][i], kStops[below + 1][i], position - static_cast<float>(below));
  return rgb;
}

}  // namespace vidette

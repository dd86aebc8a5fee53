#include "util/amounts.hpp"

#include <array>
#include <utility>

#include "util/text.hpp"

namespace vidette {

std::string sizeInWords(std::int64_t bytes) {
  constexpr std::array<std::pair<double, const char*>, 3> kUnits{
      {{1e12, " TB"}, {1e9, " GB"}, {1e6, " MB"}}};
  const auto count = static_cast<double>(bytes);
  for (const auto& [size, name] : kUnits) {
    if (count >= size) return formatFixed(count / size, 1) + name;
  }
  return formatFixed(count / 1e3, 0) + " kB";
}

std::string timeInWords(std::int64_t nanoseconds) {
  constexpr std::array<std::pair<double, const char*>, 4> kUnits{
      {{365.25 * 86400, " years"}, {86400, " days"}, {3600, " hours"}, {60, " minutes"}}};
  const double seconds = static_cast<double>(nanoseconds) / 1e9;
  for (const auto& [length, name] : kUnits) {
    if (seconds >= 2 * length) return formatFixed(seconds / length, 0) + name;
  }
  return formatFixed(seconds, 0) + " s";
}

}  // namespace vidette

#include "analytics/ground.hpp"

#include <algorithm>
#include <cmath>

#include "analytics/outline.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

using Place = Ground::Place;
using Places = std::vector<Place>;
using Homography = std::array<double, 9>;

constexpr std::size_t kMaxMarks = 32;

struct WrittenMark {
  Coordinate x;
  Coordinate y;
  Place place;
};

std::vector<WrittenMark> marksIn(const std::string& text) {
  std::string packed;  // With spaces only between points.
  for (const char letter : text) {
    const bool space = letter == ';' || trim({&letter, 1}).empty();
    if ((letter == ',' || letter == '=') && packed.ends_with(' ')) packed.pop_back();
    if (!space ||
        !(packed.empty() || std::string_view(" ,=").find(packed.back()) != std::string::npos))
      packed += space ? ' ' : letter;
  }
  std::vector<WrittenMark> marks;
  for (const std::string_view word : split(trim(packed), ' ')) {
    const std::vector<std::string_view> sides = split(word, '=');
    const std::vector<std::string_view> pixel = split(sides.front(), ',');
    const std::vector<std::string_view> metres = split(sides.back(), ',');
    const Place place{parseNumber(metres.front()).value_or(NAN),
                      parseNumber(metres.back()).value_or(NAN)};
    if (sides.size() != 2 || pixel.size() != 2 || metres.size() != 2 ||
        !(std::hypot(place.x, place.y) < 1e8))
      fail<UsageError>(
          "the ground calibration has the point '", excerpt(word),
          "'; expected x,y=X,Y: a pixel in the frame, and its position on the ground in metres");
    marks.push_back({Coordinate::parse(pixel[0], "the ground calibration"),
                     Coordinate::parse(pixel[1], "the ground calibration"), place});
  }
  if (marks.size() < 4 || marks.size() > kMaxMarks)
    fail<UsageError>("the ground calibration has ", marks.size(), " points; expected 4 to ",
                     kMaxMarks);
  return marks;
}

double between(Place a, Place b) {
  return std::hypot(a.x - b.x, a.y - b.y);
}

Place middleOf(const Places& places) {
  Place middle;
  for (const Place& place : places) {
    middle.x += place.x / static_cast<double>(places.size());
    middle.y += place.y / static_cast<double>(places.size());
  }
  return middle;
}

double extentOf(const Places& places) {
  double extent = 0;
  for (const Place& a : places) {
    for (const Place& b : places) extent = std::max(extent, between(a, b));
  }
  return extent;
}

/// A mapping needs four points of which no three are in a row. There are none if one line passes
/// through all points but those at one spot.
bool isDegenerate(const Places& places) {
  const double near = extentOf(places) / 400;
  for (const Place& a : places) {
    for (const Place& b : places) {
      if (between(a, b) <= near) continue;
      Places aside;
      std::ranges::copy_if(places, std::back_inserter(aside), [&](Place own) {
        return std::abs((own.x - a.x) * (b.y - a.y) - (own.y - a.y) * (b.x - a.x)) >
               near * between(a, b);
      });
      if (extentOf(aside) <= near) return true;
    }
  }
  return near == 0;
}

Homography product(const Homography& a, const Homography& b) {
  Homography result{};
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) result[i] += a[i / 3 * 3 + k] * b[k * 3 + i % 3];
  }
  return result;
}

Homography inverseOf(const Homography& m) {
  const auto at = [&](std::size_t row, std::size_t column) { return m[row % 3 * 3 + column % 3]; };
  Homography result{};
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = at(i % 3 + 1, i / 3 + 1) * at(i % 3 + 2, i / 3 + 2) -
                at(i % 3 + 1, i / 3 + 2) * at(i % 3 + 2, i / 3 + 1);
  const double determinant = m[0] * result[0] + m[1] * result[3] + m[2] * result[6];
  for (double& value : result) value /= determinant;
  return result;
}

std::optional<Place> project(const Homography& m, Place from) {
  const double depth = m[6] * from.x + m[7] * from.y + m[8];
  if (!(depth > 1e-6)) return std::nullopt;
  return Place{(m[0] * from.x + m[1] * from.y + m[2]) / depth,
               (m[3] * from.x + m[4] * from.y + m[5]) / depth};
}

/// Centres and scales points, which keeps the equations well conditioned.
Homography normaliserOf(const Places& places) {
  const Place middle = middleOf(places);
  const double scale = 2 / extentOf(places);
  return {scale, 0, -scale * middle.x, 0, scale, -scale * middle.y, 0, 0, 1};
}

/// By least squares. Its depth is 1 at the middle of `from`.
Homography fitHomography(const Places& from, const Places& to) {
  constexpr std::size_t kUnknowns = 8;
  const Homography before = normaliserOf(from);
  const Homography after = normaliserOf(to);
  std::array<std::array<double, kUnknowns + 1>, kUnknowns> normal{};
  for (std::size_t i = 0; i < from.size(); ++i) {
    const auto [x, y] = project(before, from[i]).value_or(Place{});
    const auto [u, v] = project(after, to[i]).value_or(Place{});
    for (const Homography& row : {Homography{x, y, 1, 0, 0, 0, -u * x, -u * y, u},
                                  Homography{0, 0, 0, x, y, 1, -v * x, -v * y, v}}) {
      for (std::size_t r = 0; r < kUnknowns; ++r) {
        for (std::size_t c = 0; c <= kUnknowns; ++c) normal[r][c] += row[r] * row[c];
      }
    }
  }
  for (std::size_t pivot = 0; pivot < kUnknowns; ++pivot) {
    for (std::size_t r = 0; r < kUnknowns; ++r) {
      const double factor = r == pivot ? 0 : normal[r][pivot] / normal[pivot][pivot];
      for (std::size_t c = 0; c <= kUnknowns; ++c) normal[r][c] -= factor * normal[pivot][c];
    }
  }
  Homography fitted{0, 0, 0, 0, 0, 0, 0, 0, 1};
  for (std::size_t r = 0; r < kUnknowns; ++r) fitted[r] = normal[r][kUnknowns] / normal[r][r];
  return product(inverseOf(after), product(fitted, before));
}

/// How far each pixel is from where the best mapping puts its place.
std::vector<double> missesOf(const Places& places, const Places& pixels) {
  const Homography toPicture = fitHomography(places, pixels);
  std::vector<double> misses;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::optional<Place> seen = project(toPicture, places[i]);
    misses.push_back(seen ? between(*seen, pixels[i]) : INFINITY);
  }
  return misses;
}

/// Names the point without which the others agree best, if there are enough to tell.
std::string suspectAmong(const Places& places, const Places& pixels) {
  std::pair<double, std::size_t> best{extentOf(pixels) / 100, 0};
  for (std::size_t i = 0; places.size() > 5 && i < places.size(); ++i) {
    Places fewerPlaces = places;
    Places fewerPixels = pixels;
    fewerPlaces.erase(fewerPlaces.begin() + static_cast<std::ptrdiff_t>(i));
    fewerPixels.erase(fewerPixels.begin() + static_cast<std::ptrdiff_t>(i));
    if (!isDegenerate(fewerPlaces))
      best = std::min(best, {std::ranges::max(missesOf(fewerPlaces, fewerPixels)), i + 1});
  }
  return best.second > 0 ? concat(" The others agree without point ", best.second, ".") : "";
}

}  // namespace

Ground::Ground(const std::string& text, Size frame) {
  Places pixels;
  Places places;
  for (const WrittenMark& mark : marksIn(text)) {
    marks_.push_back({{mark.x.in(frame.width), mark.y.in(frame.height)}, mark.place});
    pixels.push_back({marks_.back().pixel.x, marks_.back().pixel.y});
    places.push_back(mark.place);
  }
  middle_ = middleOf(places);
  for (Place& place : places) place = {place.x - middle_.x, place.y - middle_.y};
  if (isDegenerate(pixels) || isDegenerate(places))
    fail<UsageError>(
        "the ground calibration needs four points of which no three are in a row, but ",
        isDegenerate(pixels) ? "its pixel coordinates" : "its positions in metres",
        " have no such set of four");
  if (extentOf(pixels) < 8)
    fail<UsageError>(
        "the ground points lie within a few pixels of each other. Write a percentage of the frame "
        "like 50%, not 0.5, and put the metres after the =");
  if (extentOf(places) < 0.05)
    fail<UsageError>("the ground points lie within 5 cm of each other. Give metres, not degrees");
  const double miss = std::ranges::max(missesOf(places, pixels));
  if (!(miss <= std::max(extentOf(pixels) / 50, 3.0)))
    fail<UsageError>(
        "the ground points do not fit a flat plane. Check that each pixel is paired with the right "
        "position in metres, and that no two are swapped.",
        suspectAmong(places, pixels));
  toPicture_ = fitHomography(places, pixels);
  toGround_ = inverseOf(toPicture_);
}

void Ground::check(const std::string& text) {
  std::vector<bool> kinds;
  for (const WrittenMark& mark : marksIn(text)) {
    for (const Coordinate& own : {mark.x, mark.y}) {
      if (own.value != 0) kinds.push_back(own.percent);
    }
  }
  if (std::adjacent_find(kinds.begin(), kinds.end(), std::not_equal_to{}) == kinds.end()) {
    [[maybe_unused]] const Ground fitted(text, {1920, 1080});
  }
}

std::optional<Place> Ground::placeOf(Point pixel) const {
  return project(toGround_, {pixel.x, pixel.y});
}

std::optional<Point> Ground::pixelOf(Place place) const {
  const std::optional<Place> pixel = project(toPicture_, place);
  if (!pixel) return std::nullopt;
  return Point{static_cast<float>(pixel->x), static_cast<float>(pixel->y)};
}

}  // namespace vidette

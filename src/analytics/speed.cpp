#include "analytics/speed.hpp"

#include <algorithm>
#include <cmath>

#include "analytics/outline.hpp"
#include "core/record_precision.hpp"
#include "core/timeline.hpp"

namespace vidette {
namespace {

constexpr double kKmhPerMetreASecond = 3.6;
// A detector's edges waver by about this share of the box, and by some of a pixel.
constexpr float kJitterShare = 0.015F;
constexpr float kJitterPixels = 0.5F;
// The fit reaches back until its error is small, so that it lags no more than it must.
constexpr double kShortestFitSeconds = 0.5;
constexpr double kLongestFitSeconds = 3;
constexpr double kGoodError = 0.015;
// A reading is given only if its error is below one of these.
constexpr double kTolerableError = 0.08;
constexpr double kTolerableMetresASecond = 0.2;
constexpr int kLeastFixes = 3;

/// A box that the frame cuts off does not show where its object stands.
bool isCutOff(const Box& box, Size frame) {
  const float margin = 1 + 2 * kJitterShare * std::max(box.width, box.height);
  return std::min({box.x, static_cast<float>(frame.width) - box.right(),
                   static_cast<float>(frame.height) - box.bottom()}) < margin;
}

/// Weighted least squares of a place against time.
class LineFit {
 public:
  void add(double time, Ground::Place place, double weight) {
    weight_ += weight;
    const double late = time - time_;
    time_ += late * weight / weight_;
    mean_.x += (place.x - mean_.x) * weight / weight_;
    mean_.y += (place.y - mean_.y) * weight / weight_;
    spread_ += weight * late * (time - time_);
    along_.x += weight * late * (place.x - mean_.x);
    along_.y += weight * late * (place.y - mean_.y);
  }

  double speed() const { return std::sqrt(along_.x * along_.x + along_.y * along_.y) / spread_; }
  double error() const { return 1 / std::sqrt(spread_); }

 private:
  double weight_ = 0;
  double time_ = 0;
  double spread_ = 0;
  Ground::Place mean_;
  Ground::Place along_;
};

}  // namespace

void Speedometer::observe(const Ground& ground, const Box& box, Size frame, std::int64_t timeNs) {
  const Point foot = anchorOf(box, true);
  const float jitter = kJitterPixels + kJitterShare * std::sqrt(box.area());
  const auto place = ground.placeOf(foot);
  const auto above = ground.placeOf({foot.x, foot.y - jitter});
  const auto beside = ground.placeOf({foot.x + jitter, foot.y});
  if (!place || !above || !beside || isCutOff(box, frame)) return;
  const double doubt = std::max(std::hypot(above->x - place->x, above->y - place->y),
                                std::hypot(beside->x - place->x, beside->y - place->y));
  const double now = static_cast<double>(timeNs) / kSecondNs;
  fixes_.push_front({now, *place, 1 / (doubt * doubt)});
  constexpr std::size_t kMaxFixes = 512;
  while ((now - fixes_.back().seconds > kLongestFitSeconds && fixes_.size() > kLeastFixes) ||
         fixes_.size() > kMaxFixes)
    fixes_.pop_back();

  LineFit fit;
  int count = 0;
  for (const Fix& fix : fixes_) {
    fit.add(fix.seconds - now, fix.place, fix.weight);
    if (++count >= kLeastFixes && now - fix.seconds >= kShortestFitSeconds &&
        fit.error() <= kGoodError * fit.speed())
      break;
  }
  if (count >= kLeastFixes &&
      fit.error() <= std::max(kTolerableError * fit.speed(), kTolerableMetresASecond))
    kmh_ = static_cast<float>(roundTo(kKmhPerMetreASecond * fit.speed(), 100));
}

void TrackSpeed::add(float kmh, const Box& box) {
  readings_.offer([&] { return std::pair(kmh, kmh * std::sqrt(box.area())); });
}

std::optional<float> TrackSpeed::kmh() const {
  std::vector<std::pair<float, float>> readings = readings_.items();
  if (readings.empty()) return std::nullopt;
  std::ranges::sort(readings);
  double whole = 0;
  for (const auto& [speed, weight] : readings) whole += weight;
  // The mean of the middle half by weight, which a few wrong boxes cannot move.
  double passed = 0;
  double sum = 0;
  for (const auto& [speed, weight] : readings) {
    sum += speed *
           std::max(std::min(passed + weight, 0.75 * whole) - std::max(passed, whole / 4), 0.0);
    passed += weight;
  }
  return whole > 0 ? static_cast<float>(2 * sum / whole) : 0;
}

}  // namespace vidette

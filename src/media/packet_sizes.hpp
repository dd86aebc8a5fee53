#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <numeric>
#include <utility>
#include <vector>

namespace vidette {

/// Learns how large a still scene's packets are at each place between two keyframes, and tells
/// when they grow past that.
class PacketSizes {
 public:
  void add(int bytes, bool key) {
    constexpr std::size_t kLastPlace = 4095;
    place_ = key ? 0 : std::min(place_ + 1, kLastPlace);
    if (key) return;
    // In logarithms, or the noise in a few large frames would hide the motion in the small ones.
    constexpr double kSlackBytes = 64;
    latest_.at(count_++ % latest_.size()) = std::log(bytes + kSlackBytes);
    if (count_ < latest_.size()) return;
    stretch_.resize(std::max(stretch_.size(), place_ + 1));
    stretch_[place_] = std::max(stretch_[place_], level());
  }

  /// What has come since the last call of either shows a still scene, or does not.
  void learn() {
    constexpr std::size_t kStretches = 6;
    if (!stretch_.empty()) usual_.push_back(std::exchange(stretch_, {}));
    if (usual_.size() > kStretches) usual_.pop_front();
  }
  void forget() {
    count_ = 0;
    stretch_.clear();
  }

  bool hasLearnt() const { return !usual_.empty(); }

  bool haveGrown() const {
    constexpr std::size_t kNear = 3;
    constexpr double kLeastMargin = 0.15;
    constexpr double kMostMargin = 0.4;
    std::vector<double> peaks = peaksIn(place_ - std::min(place_, kNear), place_ + kNear);
    if (peaks.size() < 2) peaks = peaksIn(0, SIZE_MAX);
    if (peaks.empty() || count_ < latest_.size()) return false;
    const auto [least, most] = std::ranges::minmax(peaks);
    return level() > most + std::clamp(most - least, kLeastMargin, kMostMargin);
  }

 private:
  using Stretch = std::vector<double>;  ///< The level at each place. 0 is not known.

  double level() const {
    return std::accumulate(latest_.begin(), latest_.end(), 0.0) /
           static_cast<double>(latest_.size());
  }

  /// One for each stretch that knows any of these places.
  std::vector<double> peaksIn(std::size_t first, std::size_t last) const {
    std::vector<double> peaks;
    for (const Stretch& stretch : usual_) {
      double peak = 0;
      for (std::size_t i = first; i <= last && i < stretch.size(); ++i)
        peak = std::max(peak, stretch[i]);
      if (peak > 0) peaks.push_back(peak);
    }
    return peaks;
  }

  std::array<double, 8> latest_{};  ///< Enough to even out the kinds of frame.
  std::size_t count_ = 0;
  std::size_t place_ = 0;
  Stretch stretch_;
  std::deque<Stretch> usual_;
};

}  // namespace vidette

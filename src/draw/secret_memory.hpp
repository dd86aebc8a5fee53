#pragma once

#include <algorithm>
#include <utility>

#include "core/rect.hpp"
#include "core/timeline.hpp"
#include "draw/hiding.hpp"

namespace vidette {

/// Keeps a place hidden for a while after a detector last pointed at it.
class SecretMemory {
 public:
  /// What to hide in a frame: what earlier ones left, then its own.
  std::vector<Secret> update(const std::vector<Secret>& own, const Scene& scene, bool detected) {
    constexpr std::int64_t kKeepNs = kSecondNs / 2;
    constexpr float kReplacedShare = 0.7F;
    const std::int64_t stepNs = timeline_.advance(scene.ptsNs).stepNs;
    if (std::exchange(size_, scene.size) != scene.size) kept_.clear();
    for (Kept& kept : kept_) {
      kept.ageNs += stepNs;
      // Nothing predicts where one that is not yet a track goes while no detector looks.
      constexpr int kMaxGrowths = 4;
      constexpr float kGrowth = 1.3F;
      Box& box = kept.secret.box;
      if (!detected && !kept.secret.trackingId && kept.growths++ < kMaxGrowths)
        box = boxAround(box.center(), kGrowth * box.width, kGrowth * box.height);
    }
    if (detected) {
      std::erase_if(kept_, [&](const Kept& kept) {
        return kept.ageNs > kKeepNs || std::ranges::any_of(own, [&](const Secret& now) {
                 return now.shape.empty() && shareIn(kept.secret.box, now.box) > kReplacedShare;
               });
      });
    }
    std::vector<Secret> all;
    for (const Kept& kept : kept_) {
      all.push_back(kept.secret);
      if (!detected) all.back().shape = {};  // It may have moved anywhere in its box.
    }
    all.insert(all.end(), own.begin(), own.end());
    for (std::size_t i = 0; detected && i < own.size(); ++i) kept_.push_back({own[i]});
    return all;
  }

 private:
  struct Kept {
    Secret secret;
    std::int64_t ageNs = 0;
    int growths = 0;
  };

  std::vector<Kept> kept_;
  Timeline timeline_;
  Size size_{};
};

/// For a frame that no detector saw: adds what the next one found, and each object's way there.
inline void addLaterSecrets(std::vector<Secret>& secrets, const std::vector<Secret>& later) {
  const auto count = std::ssize(secrets);
  for (Secret next : later) {
    const Box near = boxAround(next.box.center(), 3 * next.box.width, 3 * next.box.height);
    std::vector<Point> corners;
    const auto add = [&](const Box& box) {
      corners.insert(corners.end(), {{box.x, box.y}, {box.right(), box.bottom()}});
    };
    add(next.box);
    std::for_each(secrets.begin(), secrets.begin() + count, [&](const Secret& now) {
      if (now.trackingId && next.trackingId ? now.trackingId == next.trackingId
                                            : intersection(near, now.box).area() > 0)
        add(now.box);
    });
    // One that is new came from somewhere close by.
    next.box = corners.size() > 2 ? boundsOf(corners) : near;
    next.shape = {};
    secrets.push_back(next);
  }
}

}  // namespace vidette

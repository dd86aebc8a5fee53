#include "model/trial_picture.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "core/rect.hpp"

namespace vidette {
namespace {

constexpr Size kTrialSize{640, 360};

struct Patch {
  Rect bounds;
  Triple color;
  bool round = true;
};

constexpr Triple kSkin{222, 172, 142};
constexpr Triple kHair{58, 40, 30};
constexpr Triple kPaper{238, 236, 232};
constexpr Triple kInk{24, 22, 26};
constexpr Triple kJeans{44, 58, 96};
constexpr Triple kCoat{168, 44, 40};

constexpr auto kPatches = std::to_array<Patch>({
    {{0, 250, 640, 110}, {112, 110, 106}, false},
    // A portrait.
    {{20, 235, 240, 260}, {48, 70, 120}},
    {{116, 190, 48, 62}, {196, 146, 118}},
    {{72, 44, 136, 150}, kHair},
    {{82, 72, 116, 148}, kSkin},
    {{100, 114, 30, 6}, kHair},
    {{150, 114, 30, 6}, kHair},
    {{103, 126, 25, 12}, kPaper},
    {{152, 126, 25, 12}, kPaper},
    {{110, 126, 12, 12}, kInk},
    {{158, 126, 12, 12}, kInk},
    {{130, 158, 20, 10}, {176, 122, 100}},
    {{120, 182, 40, 11}, {164, 76, 74}},
    // Someone walking.
    {{338, 196, 24, 122}, kJeans},
    {{364, 196, 24, 126}, kJeans},
    {{330, 310, 30, 13}, kInk},
    {{368, 314, 30, 13}, kInk},
    {{320, 118, 18, 88}, kCoat},
    {{388, 118, 18, 88}, kCoat},
    {{334, 112, 58, 102}, kCoat, false},
    {{321, 200, 13, 18}, kSkin},
    {{392, 200, 13, 18}, kSkin},
    {{346, 68, 34, 34}, kHair},
    {{349, 78, 28, 36}, kSkin},
    {{355, 91, 5, 3}, kInk},
    {{366, 91, 5, 3}, kInk},
    // A sign.
    {{526, 150, 8, 150}, {90, 92, 96}, false},
    {{476, 50, 108, 108}, kPaper},
    {{481, 55, 98, 98}, {200, 24, 30}},
    {{494, 95, 72, 18}, kPaper, false},
});

class Painting {
 public:
  Painting() {  // NOLINT(bugprone-random-generator-seed): it is the same picture each time.
    for (int y = 0; y < kTrialSize.height; ++y) {
      const auto haze = static_cast<float>(y) / 4;
      for (int x = 0; x < kTrialSize.width; ++x) set(x, y, {130 + haze, 160 + haze, 180 + haze});
    }
    for (const Patch& patch : kPatches) paint(patch);
  }

  const ImageView& view() const { return view_; }

 private:
  void set(int x, int y, Triple color) {
    const auto grain = static_cast<float>(random_() % 9) - 4;
    for (std::size_t i = 0; i < 3; ++i)
      *view_.components[i].at(x, y) = static_cast<std::uint8_t>(color[i] + grain);
  }

  void paint(Patch patch) {
    const Box box = patch.bounds.box();
    const Rect visible = intersection(patch.bounds, Rect::of(kTrialSize));
    for (int y = visible.y; y < visible.bottom(); ++y) {
      for (int x = visible.x; x < visible.right(); ++x) {
        const float across = 2 * (static_cast<float>(x) + 0.5F - box.center().x) / box.width;
        const float down = 2 * (static_cast<float>(y) + 0.5F - box.center().y) / box.height;
        if (patch.round && across * across + down * down > 1) continue;
        const float light = 1 - across * across / 4;
        set(x, y, {patch.color[0] * light, patch.color[1] * light, patch.color[2] * light});
      }
    }
  }

  std::vector<std::uint8_t> pixels_ =
      std::vector<std::uint8_t>(std::size_t{3} * kTrialSize.width * kTrialSize.height);
  ImageView view_ = ImageView::packed(pixels_.data(), kTrialSize, 3);
  std::minstd_rand random_;  // NOLINT(bugprone-random-generator-seed): every trial sees the same.
};

}  // namespace

const ImageView& trialPicture() {
  static const auto* const kPainting = new Painting;  // Models may load while the statics end.
  return kPainting->view();
}

void writeTrialSound(std::span<float> samples, int rate) {
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every trial hears the same.
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double seconds = static_cast<double>(i) / rate;
    const double sawtooth = std::fmod(140 * seconds + std::sin(20 * seconds), 1) - 0.5;
    samples[i] = static_cast<float>(0.3 * sawtooth * std::sin(3 * std::numbers::pi * seconds) +
                                    static_cast<double>(random() % 201) / 10'000 - 0.01);
  }
}

}  // namespace vidette

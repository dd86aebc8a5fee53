// Prints figures for decoding YOLOv8's outputs, each with its name.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cwchar>
#include <random>

#include "decoders/families/dense.hpp"

namespace {

using namespace vidette;

constexpr std::size_t kAnchors = 8400;
constexpr std::size_t kClasses = 80;
constexpr std::size_t kCoefficients = 32;

/// A table with `objects` boxes of one size, each found by `echoes` anchors, over faint noise.
class Outputs {
 public:
  Outputs(std::size_t objects, std::size_t echoes, float side, int prototypeSide) {
    const std::size_t fields = 4 + kClasses + (prototypeSide > 0 ? kCoefficients : 0);
    table_.resize(fields * kAnchors);
    prototypes_.resize(kCoefficients * prototypeSide * prototypeSide);
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
    for (auto* values : {&table_, &prototypes_})
      std::ranges::generate(*values, [&] { return static_cast<float>(random() % 1000) * 1e-5F; });
    for (std::size_t i = 0; i < objects * echoes; ++i) {
      const std::size_t object = i / echoes;
      const std::size_t anchor = object * (kAnchors / objects) + i % echoes;
      const std::size_t row = object / 10;
      const std::array box{100 + 45.0F * static_cast<float>(object % 10),
                           100 + 45.0F * static_cast<float>(row), side, side};
      for (std::size_t field = 0; field < 4; ++field)
        table_[field * kAnchors + anchor] = box[field];
      table_[(4 + object % kClasses) * kAnchors + anchor] = 0.9F;
    }
    tensors_.push_back(
        {{.shape = {1, static_cast<std::int64_t>(fields), kAnchors}}, table_.data()});
    if (prototypeSide > 0)
      tensors_.push_back(
          {{.shape = {1, kCoefficients, prototypeSide, prototypeSide}}, prototypes_.data()});
    const Evidence evidence{tensors_, {640, 640}};
    const Matcher matcher = prototypeSide > 0 ? matchYoloV8Seg : matchYoloV8;
    decoder_ = DecoderMaker(matcher, matcher(evidence), evidence)(spec_);
  }

  void decode() {
    Scene scene;
    decoder_->decode(tensors_, {.size = {640, 640}}, scene);
  }

  /// Searches for a value that is not there. The C library does that with the widest loads.
  void read() {
    found_ =
        std::wmemchr(reinterpret_cast<const wchar_t*>(table_.data()), -1, table_.size()) != nullptr;
  }

 private:
  std::vector<float> table_;
  std::vector<float> prototypes_;
  std::vector<Tensor> tensors_;
  DecoderSpec spec_;
  std::unique_ptr<Decoder> decoder_;
  volatile bool found_ = false;
};

void print(const char* name, double value) {
  std::printf("%s=%f\n", name, value);
}

/// The median microseconds of each, run in turns.
std::vector<double> race(const std::vector<std::function<void()>>& bodies) {
  constexpr std::size_t kRuns = 201;
  std::vector<std::vector<double>> times(bodies.size());
  for (std::size_t run = 0; run < kRuns * bodies.size(); ++run) {
    const auto start = std::chrono::steady_clock::now();
    bodies[run % bodies.size()]();
    times[run % bodies.size()].push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[kRuns / 2]);
  }
  return medians;
}

}  // namespace

int main() {
  Outputs boxes(20, 10, 40, 0);
  const std::vector<double> plain = race({[&] { boxes.decode(); }, [&] { boxes.read(); }});
  print("[1,84,8400] with 20 objects, us", plain[0]);
  print("one read of it, us", plain[1]);
  print("times one read", plain[0] / plain[1]);

  // Boxes of half the side on prototypes of twice the side cover the same cells of a larger frame.
  Outputs small(100, 1, 40, 160);
  Outputs large(100, 1, 160, 160);
  Outputs wide(100, 1, 20, 320);
  const std::vector<double> masks =
      race({[&] { small.decode(); }, [&] { large.decode(); }, [&] { wide.decode(); }});
  print("100 masks of 40x40, us", masks[0]);
  print("times that, at 16 times the boxes' area", masks[1] / masks[0]);
  print("times that, at 4 times the frame's area", masks[2] / masks[0]);
}

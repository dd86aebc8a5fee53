#include "model/sound_input.hpp"

#include <cmath>

#include "model/readers/readers.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr std::int64_t kMaxSamples = 60 * std::int64_t{192'000};

void settleMel(SoundInput& result, const TensorInfo& input, std::size_t first, std::size_t second) {
  Shape& shape = result.shape;
  const bool yamnet =
      std::min(shape[first], shape[second]) == 64 && std::max(shape[first], shape[second]) == 96;
  if (!result.spec.mel && !yamnet) {
    fail("the model takes ", describe(input),
         ", which looks like a spectrogram. Describe it as input.audio.mel in a model-info file.");
  }
  MelSpec mel = result.spec.mel.value_or(MelSpec{});
  if ((shape[first] == mel.bands) != (shape[second] == mel.bands))
    mel.bandsFirst = shape[first] == mel.bands;
  std::int64_t& bands = shape[mel.bandsFirst ? first : second];
  std::int64_t& frames = shape[mel.bandsFirst ? second : first];
  if (bands == kDynamic) bands = mel.bands;
  if (frames == kDynamic) frames = std::max(mel.framesIn(result.spec.window), 2);
  if (bands != mel.bands || frames < 2 || frames > kMaxSamples / std::max(mel.step, mel.bands))
    fail("the model takes ", describe(input), "; expected ", mel.bands,
         " mel bands over at most a minute");
  result.spec.window = mel.samplesFor(static_cast<int>(frames));
  result.spec.mel = mel;
}

}  // namespace

SoundInput settleSound(SoundSpec habit, const Description& facts, const TensorInfo& input) {
  SoundInput result{habit, input.shape};
  SoundSpec& spec = result.spec;
  if (facts.sound.value) readSound(*facts.sound.value, spec);
  spec.window = static_cast<int>(std::lround(spec.windowSeconds * static_cast<float>(spec.rate)));

  std::vector<std::size_t> axes;
  for (std::size_t axis = input.shape.size() > 1 ? 1 : 0; axis < input.shape.size(); ++axis) {
    if (input.shape[axis] != 1) axes.push_back(axis);
  }
  if (axes.size() == 2) {
    settleMel(result, input, axes[0], axes[1]);
    return result;
  }
  const std::int64_t length = axes.size() == 1 && !spec.mel ? input.shape[axes[0]] : 0;
  constexpr std::int64_t kLeastSamples = 160;
  if (length != kDynamic && (length < kLeastSamples || length > kMaxSamples)) {
    fail("the model takes ", describe(input), "; expected a picture, [N,3,H,W] or [N,H,W,3], or ",
         spec.mel ? "a spectrogram"
                  : concat("sound of ", kLeastSamples, " to ", kMaxSamples, " samples"));
  }
  spec.anyLength = length == kDynamic;
  if (!spec.anyLength) spec.window = static_cast<int>(length);
  return result;
}

}  // namespace vidette

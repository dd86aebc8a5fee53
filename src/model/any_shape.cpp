#include "model/any_shape.hpp"

#include <cmath>

#include "model/catalog/scripts.hpp"
#include "model/loader.hpp"
#include "model/plausibility.hpp"
#include "model/trial.hpp"
#include "model/trial_picture.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

/// Nothing if the network fails at that size, or its outputs no longer decode.
std::optional<Answer> answerAt(Network& network, ModelInfo info, Size size, int trimStep = 0) {
  info.preprocess.size = size;
  info.preprocess.trimStep = trimStep;
  try {
    Answer answer = answerTo(network, info, trialPicture());
    decode(info.recognition, trialDecoding(), answer);
    return answer;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

bool haveSameShapes(const Answer& a, const Answer& b) {
  const auto shapeOf = [](const OwnedTensor& output) { return output.info.shape; };
  return std::ranges::equal(a.outputs, b.outputs, {}, shapeOf, shapeOf);
}

/// A copy computes the same. Rounding can reorder the rows of a head that sorts, though.
bool areNearlyEqual(const Answer& a, const Answer& b) {
  if (!haveSameShapes(a, b)) return false;
  std::size_t same = 0;
  std::size_t count = 0;
  for (std::size_t output = 0; output < a.outputs.size(); ++output) {
    const std::vector<float> first = toFloats(a.outputs[output]);
    const std::vector<float> second = toFloats(b.outputs[output]);
    for (std::size_t i = 0; i < first.size(); ++i, ++count)
      same += std::abs(first[i] - second[i]) <= 1e-3F * (1 + std::abs(first[i])) ? 1 : 0;
  }
  return 100 * same >= 99 * count;
}

}  // namespace

Size parseInputShape(const std::string& text) {
  if (text == "auto" || text == "native") return {};
  const std::vector<std::string_view> sides = split(text, 'x');
  const auto side = [&](std::size_t index) {
    const double length = sides.size() == 2 ? parseNumber(sides[index]).value_or(0) : 0;
    if (length < 1 || length > kMaxInputSide || length != std::floor(length))
      fail<UsageError>("the input shape is '", excerpt(text),
                       "'; expected auto, native, or WxH with sides up to ", kMaxInputSide);
    return static_cast<int>(length);
  };
  return {side(0), side(1)};
}

bool mayTrim(const ModelInfo& info) {
  const PreprocessSpec& spec = info.preprocess;
  const std::optional<Units> units = info.recognition.match.units;
  return units && units != Units::Fractions && info.recognition.external == nullptr &&
         info.inputs.roles.size() == 1 && spec.edges == EdgeLimits{} &&
         (spec.resize == Resize::Letterbox || spec.resize == Resize::LetterboxTopLeft);
}

int findTrimStep(Network& network, const ModelInfo& info) {
  const Size size = info.preprocess.size;
  for (const int step : {32, 64}) {
    if (size.width % step != 0 || size.height % step != 0 ||
        std::min(size.width, size.height) <= 3 * step)
      continue;
    // An odd and an even count of steps, and sides that differ.
    const auto first = answerAt(network, info, {size.width - step, size.height - 2 * step});
    const auto second = answerAt(network, info, {size.width - 2 * step, size.height - 3 * step});
    // A head that picks its best cells gives one shape at any size. Ultralytics states its stride.
    if (!first || !second ||
        (haveSameShapes(*first, *second) && !network.metadata.contains("stride")))
      continue;
    const auto trimmed = answerAt(network, info, size, step);
    if (trimmed && haveSameResults(*info.answer, *trimmed)) return step;
  }
  return 0;
}

GraphCopies::GraphCopies(std::filesystem::path model) : model_(std::move(model)) {
  const std::filesystem::path stem = cacheFolder() / "shapes" / keyOfFile(model_, VIDETTE_VERSION);
  copy_ = stem.string() + ".onnx";
  verdict_ = stem.string() + ".txt";
}

std::optional<Graph> GraphCopies::recall() const {
  const std::string verdict = readStart(verdict_, 64);
  if (verdict == "none") return Graph{model_};
  Graph graph{copy_};
  std::error_code absent;
  if (std::istringstream(verdict) >> graph.size.width >> graph.size.height >> graph.step &&
      std::filesystem::exists(copy_, absent))
    return graph;
  return std::nullopt;
}

Graph GraphCopies::make(
    const ModelInfo& info,
    const std::function<std::unique_ptr<Network>(const std::filesystem::path&)>& load) const {
  const Size size = info.inputs.fixedSize;
  PartialFile copy(copy_);
  int step = 0;
  // A file's nodes come before its weights, so this spares starting Python for nothing.
  const bool convolves = readStart(model_, 16 * kMebibyte).find("Conv") != std::string::npos;
  if (convolves && runExportScript("any_shape.py", {model_, copy.path()}, true) ==
                       concat(size.width, "x", size.height)) {
    try {
      const std::unique_ptr<Network> network = load(copy.path());
      const auto after = answerAt(*network, info, size);
      if (after && areNearlyEqual(*info.answer, *after)) step = findTrimStep(*network, info);
    } catch (const BackendError&) {
      step = 0;
    }
  }
  if (step > 0) copy.commit();
  writeWholeFile(verdict_, step > 0 ? concat(size.width, " ", size.height, " ", step) : "none");
  return step > 0 ? Graph{copy_, size, step} : Graph{model_};
}

}  // namespace vidette

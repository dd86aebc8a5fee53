#include "model/any_shape.hpp"

#include <cmath>
#include <random>

#include "model/catalog/scripts.hpp"
#include "model/loader.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

struct Answer {
  std::vector<Shape> shapes;
  std::vector<float> values;
};

/// What a network gives for a fixed, noisy picture. Nothing if it fails, or no longer decodes.
std::optional<Answer> answerAt(Network& network, const ModelInfo& info, Size size) {
  const std::size_t batch = std::max<std::size_t>(info.inputs.fixedBatch, 1);
  InputTensors inputs(network, info.inputs);
  inputs.reshape(batch, size);
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): both networks see the same.
  std::vector<float> noise(static_cast<std::size_t>(size.width) * size.height);
  for (float& value : noise) value = info.preprocess.normalization(random() % 256, 0);
  fillWith(inputs.item(0), noise);
  try {
    const std::unique_ptr<Request> request = network.createRequest();
    const std::vector<Tensor> outputs = batchItem(request->run(inputs.all()), 0, batch);
    Scene scene;
    info.recognition.makeDecoder(info.decoding)->decode(outputs, {size}, scene);
    Answer answer;
    for (const Tensor& output : outputs) {
      std::vector<float> scratch;
      answer.shapes.push_back(output.info.shape);
      std::ranges::copy(realValues(output, scratch), std::back_inserter(answer.values));
    }
    return answer;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

/// Rounding can reorder the rows of a head that sorts, so most values must agree and not all.
bool agree(const Answer& a, const Answer& b) {
  if (a.shapes != b.shapes) return false;
  std::size_t same = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i)
    same += std::abs(a.values[i] - b.values[i]) <= 1e-3F * (1 + std::abs(a.values[i])) ? 1 : 0;
  return 100 * same >= 99 * a.values.size();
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
    if (first && second && (first->shapes != second->shapes || network.metadata.contains("stride")))
      return step;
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
    Network& original, const ModelInfo& info,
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
      const auto before = answerAt(original, info, size);
      const auto after = answerAt(*network, info, size);
      if (before && after && agree(*before, *after)) step = findTrimStep(*network, info);
    } catch (const BackendError&) {
      step = 0;
    }
  }
  if (step > 0) copy.commit();
  writeWholeFile(verdict_, step > 0 ? concat(size.width, " ", size.height, " ", step) : "none");
  return step > 0 ? Graph{copy_, size, step} : Graph{model_};
}

}  // namespace vidette

#include "tools/choices.hpp"

#include "backends/registry.hpp"
#include "draw/overlay.hpp"
#include "model/catalog/catalog.hpp"
#include "model/compiled.hpp"
#include "model/load_failure.hpp"
#include "model/loader.hpp"
#include "model/model_file.hpp"
#include "model/picture_input.hpp"
#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"
#include "model/trial.hpp"
#include "outputs/contact_sheet.hpp"
#include "preprocess/rgb_copy.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"

namespace vidette {
namespace {

constexpr const char* kChosen = "the choice";

template <typename T>
std::vector<T> withOthers(const T& own, bool open, const std::vector<T>& others) {
  std::vector values{own};
  for (const T& other : others) {
    if (open && other != own) values.push_back(other);
  }
  return values;
}

std::vector<Resize> otherResizes(const ModelInfo& info) {
  const Resize own = info.preprocess.resize;
  if (own == Resize::Tiles || own == Resize::Line || info.preprocess.edges != EdgeLimits{})
    return {};
  if (own != Resize::Stretch) return {Resize::Stretch};
  return {classifies(info.family().task) ? Resize::CenterCrop : Resize::Letterbox};
}

std::string summaryOf(const Scene& scene) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> parts;
  const auto add = [&](const auto& results) {
    for (std::size_t i = 0; i < std::min(results.size(), kShown); ++i)
      parts.push_back(
          concat(excerpt(results[i].label), " ", std::lround(100 * results[i].confidence), "%"));
    if (results.size() > kShown) parts.push_back(concat(results.size() - kShown, " more"));
  };
  add(scene.objects);
  add(scene.classifications);
  add(scene.segmentation.classes);
  if (!scene.text.empty()) parts.push_back(excerpt(scene.text));
  const bool unnamed = !scene.depth.cells.empty() || !scene.embedding.empty() ||
                       !scene.enlargement.tiles.empty() || !scene.tensors.empty();
  return !parts.empty() ? join(parts) : (unnamed ? "numbers" : "nothing");
}

class ChoiceTrial {
 public:
  ChoiceTrial(Network& network, std::filesystem::path file, const Stage& stage,
              const ImageView& sample)
      : network_(network),
        file_(std::move(file)),
        options_{stage},
        given_(gatherFacts(network, file_, options_)),
        sample_(sample),
        small_(shrunkTo(
            cropOf(sample, Rect::of(uprightSize(sample.size, sample.orientation))).picture(),
            ContactSheet::kPictureSize)) {}

  std::vector<Choice> tryAll() {
    try {
      tryFamily(given_);
    } catch (const AmbiguousModel& model) {
      for (const std::string& family : model.families) {
        Description facts = given_;
        facts.family = {family, kChosen};
        try {
          tryFamily(facts);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its labels may not suit it.
        }
      }
      if (choices_.empty()) throw;
    }
    return std::move(choices_);
  }

 private:
  ModelInfo settle(Description facts) const {
    try {
      return ModelInfo::of(network_, file_, options_, facts);
    } catch (const UnstatedNormalization&) {
      facts.normalization = {kZeroToOne, kChosen};
      return ModelInfo::of(network_, file_, options_, facts);
    }
  }

  void tryFamily(const Description& facts) {
    ModelInfo info = settle(facts);
    if (info.sound)
      fail<UsageError>("the model takes audio, so it cannot be run on a sample image");
    PreprocessSpec& spec = info.preprocess;
    const auto normalizations =
        withOthers(spec.normalization, !given_.normalization.value && sizeOf(spec.type) > 1,
                   {kZeroToOne, kMinusOneToOne, kImageNet, kBytes});
    const auto orders = withOthers(spec.order, !given_.order.value && spec.channels() == 3,
                                   {ChannelOrder::Rgb, ChannelOrder::Bgr});
    const auto resizes = withOthers(spec.resize, !given_.resize.value, otherResizes(info));
    for (const Normalization& normalization : normalizations) {
      for (const ChannelOrder order : orders) {
        for (const Resize resize : resizes) {
          info.facts.normalization.value = info.decoding.pixels = spec.normalization =
              normalization;
          info.facts.order.value = info.decoding.order = spec.order = order;
          info.facts.resize.value = spec.resize = resize;
          tryOne(info);
        }
      }
    }
  }

  void tryOne(const ModelInfo& info) {
    Answer answer = answerTo(network_, info, sample_);
    decode(info.recognition, info.decoding, answer);
    answer.scene.size = sample_.size;
    answer.scene.orientation = sample_.orientation;
    Scene scene = upright(std::move(answer.scene));
    const PreprocessSpec& spec = info.preprocess;
    Choice choice{info.facts,
                  concat(info.family().name, ", ", nameIn(kOrders, spec.order), ", ",
                         nameIn(kResizes, spec.resize), ", ", describe(spec.normalization)),
                  answer.doubt.empty() ? summaryOf(scene) : answer.doubt, !answer.doubt.empty(),
                  small_};
    mapScene(scene, Mapping::scaling(scene.size, small_.size), small_.size);
    overlay_.draw(scene, ImageView::packed(choice.picture.rgb.data(), small_.size, 3), {});
    choices_.push_back(std::move(choice));
  }

  Network& network_;
  std::filesystem::path file_;
  ModelOptions options_;
  Description given_;
  const ImageView& sample_;
  Image small_;
  Overlay overlay_;
  std::vector<Choice> choices_;
};

}  // namespace

std::vector<Choice> tryChoices(const Stage& stage, const ImageView& sample, const Notify& notify) {
  const std::filesystem::path file = upToDate(modelAt(locateModel(stage.model, notify)), notify);
  const LoadOptions load{.device = parseDevice(stage.device),
                         .threads = usableCores(),
                         .runtimeOptions = parseBackendOptions(stage.backendOptions)};
  std::vector<std::string> reasons;
  for (const std::string& backend : candidateBackends(file, stage.backend)) {
    try {
      return ChoiceTrial(*loadNetwork(file, backend, load), file, stage, sample).tryAll();
    } catch (const BackendError& error) {
      reasons.emplace_back(error.what());
    }
  }
  refuseUnloadable(file, reasons);
}

}  // namespace vidette

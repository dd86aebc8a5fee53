#include <utility>

#include "analytics/motion.hpp"
#include "analytics/tiling.hpp"
#include "analytics/turns.hpp"
#include "core/objects.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/inference/feeder.hpp"
#include "gst/support/video_frame.hpp"
#include "preprocess/crops.hpp"

namespace vidette {
namespace {

using Verdict = MotionGate::Verdict;

/// How one frame is looked at.
struct Sight {
  std::vector<Tile> tiles;
  std::vector<Rect> views;
  std::vector<Verdict> verdicts;   ///< For each view, if there is a motion gate.
  std::vector<Orientation> turns;  ///< Each has all of the views.
};

/// A scene for every view: the new one if it was due, and else its last.
std::vector<Scene> withLatest(std::span<Scene> results, const std::vector<Verdict>& verdicts,
                              std::vector<Scene>& latest) {
  latest.resize(verdicts.size());
  auto result = results.begin();
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i] == Verdict::Due) latest[i] = std::move(*result++);
  }
  return latest;
}

void markAsCarried(Scene& scene) {
  scene.candidates.clear();
  forEachObject(scene.objects, [](Object& object) { object.predicted = true; });
}

/// Shows a model whole frames.
class FrameFeeder final : public Feeder {
 public:
  FrameFeeder(const ModelInfo& model, const FeederOptions& options)
      : model_(model),
        gallery_(options.gallery),
        cadence_(options.interval),
        tileSize_(options.tileSize),
        everyTurn_(options.everyTurn),
        limits_(std::make_shared<const ClassLimits>(options.limits)),
        latest_(options.motion ? std::make_shared<std::vector<Scene>>() : nullptr) {}

  Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) override {
    const auto annotations = std::make_shared<Annotations>(stream.read(buffer));
    Work work;
    Sight sight;
    cadence_.pass(annotations->record().undecodedBefore);
    const std::int64_t timeNs = latest_ ? timeOf(annotations->scene()) : 0;
    if (cadence_.isDue(overloaded, work)) {
      const auto frame = stream.map(buffer, GST_MAP_READ);
      const ImageView& image = frame->view();
      const PreprocessSpec& spec = model_.preprocess;
      if (spec.resize == Resize::Tiles) sight.tiles = tilesOf(image, spec.size);
      for (const Tile& tile : sight.tiles)
        work.tasks.push_back({Sample::of(model_, image, tile.region), frame});
      if (sight.tiles.empty()) sight.views = viewsOf(image.size, tileIn(image));
      if (latest_) sight.verdicts = gate_.judge(image, sight.views, timeNs);
      if (sight.tiles.empty())
        sight.turns = everyTurn_ ? turnsOf(image.orientation) : std::vector{image.orientation};
      for (ImageView turned = image; const Orientation turn : sight.turns) {
        turned.orientation = turn;
        for (std::size_t i = 0; i < sight.views.size(); ++i) {
          if (!latest_ || sight.verdicts[i] == Verdict::Due)
            work.tasks.push_back({Sample::of(model_, turned, sight.views[i]), frame});
        }
      }
    }
    if (!model_.inputs.states.empty()) carry(annotations->scene(), work);
    work.shares.resize(work.tasks.size());
    for (std::size_t i = 0; i < sight.tiles.size(); ++i)
      work.shares[i].trusted = sight.tiles[i].trusted;
    work.attach = [&model = model_, gallery = gallery_, limits = limits_, latest = latest_,
                   annotations, sight](BufferRef& out, std::span<Scene> results) {
      SceneRecord& record = annotations->record();
      const bool held = results.empty() && !sight.verdicts.empty();
      if (!std::exchange(record.offeredToModel, true)) {
        record.scene.inferred = !results.empty();
        record.motionless =
            record.motionless || (held && std::ranges::max(sight.verdicts) <= Verdict::Settled);
        record.still = held && std::ranges::max(sight.verdicts) == Verdict::Still;
      }
      if (model.family().findsObjects()) record.chainedStage.clear();
      std::vector<Scene> all;
      if (!sight.verdicts.empty()) results = all = withLatest(results, sight.verdicts, *latest);
      if (const std::size_t views = sight.views.size(); views > 1) {
        for (std::size_t i = 0; i < sight.turns.size(); ++i)
          results[i] = mergeViews(results.subspan(i * views, views), sight.views);
        results = results.first(sight.turns.size());
      }
      if (sight.turns.size() > 1) {
        const std::size_t best = mergeTurns(results);
        record.likelyOrientation = sight.turns[best];
        results = results.subspan(best, 1);
      }
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (!sight.tiles.empty()) mapObjects(results[i], {}, sight.tiles[i].trusted);
        limits->apply(results[i], uprightSize(record.scene.size, record.scene.orientation));
        if (held) markAsCarried(results[i]);
        identify(results[i], gallery, model);
        absorb(record.scene, std::move(results[i]));
      }
      std::move(*annotations).write(out);
    };
    return work;
  }

 private:
  /// Each tile has a state of its own, which a seek or a new size ends.
  void carry(const Scene& scene, Work& work) {
    const std::pair run(scene.generation, scene.size);
    if (std::exchange(stateRun_, run) != run) states_.clear();
    for (std::size_t i = 0; i < work.tasks.size(); ++i) {
      if (i == states_.size()) states_.push_back(std::make_shared<CarriedState>());
      work.tasks[i].sample.state = states_[i];
    }
  }

  /// After a seek or an outage, nothing that was seen before holds.
  std::int64_t timeOf(const Scene& scene) {
    const Timeline::Tick tick = timeline_.advance(scene.ptsNs);
    if (std::exchange(generation_, scene.generation) != scene.generation || tick.jumped) gate_ = {};
    return tick.timeNs;
  }

  /// In stored pixels, with the shape of the model's input.
  Size tileIn(const ImageView& image) const {
    if (!tileSize_) return image.size;
    // Detectors are trained on, and do best with, pictures that were shrunk somewhat.
    constexpr double kUsualShrink = 1.75;
    constexpr int kLeastSide = 32;
    const Size input = uprightSize(model_.trialSize, image.orientation);
    const double factor =
        *tileSize_ > 0 ? 1.0 * *tileSize_ / std::max(input.width, input.height) : kUsualShrink;
    const auto side = [&](int length) {
      return std::max(static_cast<int>(length * factor) / 2 * 2, kLeastSide);
    };
    return {side(input.width), side(input.height)};
  }

  const ModelInfo& model_;
  const Gallery* gallery_;
  Cadence cadence_;
  std::optional<unsigned> tileSize_;
  bool everyTurn_;
  std::shared_ptr<const ClassLimits> limits_;

  std::shared_ptr<std::vector<Scene>> latest_;  ///< The source task's. Null without a motion gate.
  MotionGate gate_;
  Timeline timeline_;
  std::uint64_t generation_ = 0;
  std::vector<std::shared_ptr<CarriedState>> states_;
  std::pair<std::uint64_t, Size> stateRun_;
};

}  // namespace

std::unique_ptr<Feeder> makeFrameFeeder(const ModelInfo& model, const FeederOptions& options) {
  return std::make_unique<FrameFeeder>(model, options);
}

}  // namespace vidette

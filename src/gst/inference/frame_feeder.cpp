#include <utility>

#include "analytics/tiling.hpp"
#include "core/objects.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/inference/feeder.hpp"
#include "gst/support/video_frame.hpp"
#include "preprocess/crops.hpp"

namespace vidette {
namespace {

/// Shows a model whole frames.
class FrameFeeder final : public Feeder {
 public:
  FrameFeeder(const ModelInfo& model, const FeederOptions& options)
      : model_(model),
        gallery_(options.gallery),
        cadence_(options.interval),
        tileSize_(options.tileSize) {}

  Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) override {
    const auto annotations = std::make_shared<Annotations>(stream.read(buffer));
    Work work;
    std::vector<Tile> tiles;
    std::vector<Rect> views;
    if (cadence_.isDue(overloaded, work)) {
      const auto frame =
          std::make_shared<VideoFrame>(buffer, stream.info(), stream.orientation(), GST_MAP_READ);
      const ImageView& image = frame->view();
      const PreprocessSpec& spec = model_.preprocess;
      if (spec.resize == Resize::Tiles) tiles = tilesOf(image, spec.size);
      for (const Tile& tile : tiles)
        work.tasks.push_back({Sample::of(model_, image, tile.region), frame});
      if (tiles.empty()) views = viewsOf(image.size, tileIn(image));
      for (const Rect& view : views) work.tasks.push_back({Sample::of(model_, image, view), frame});
    }
    work.shares.resize(work.tasks.size());
    for (std::size_t i = 0; i < tiles.size(); ++i) work.shares[i].trusted = tiles[i].trusted;
    work.attach = [&model = model_, gallery = gallery_, annotations, tiles, views](
                      BufferRef& out, std::span<Scene> results) {
      SceneRecord& record = annotations->record();
      if (!std::exchange(record.offeredToModel, true)) record.scene.inferred = !results.empty();
      if (model.family().findsObjects()) record.chainedStage.clear();
      if (views.size() > 1) {
        results[0] = mergeViews(results, views);
        results = results.first(1);
      }
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (!tiles.empty()) mapObjects(results[i], {}, tiles[i].trusted);
        identify(results[i], gallery, model);
        absorb(record.scene, std::move(results[i]));
      }
      std::move(*annotations).write(out);
    };
    return work;
  }

 private:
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
};

}  // namespace

std::unique_ptr<Feeder> makeFrameFeeder(const ModelInfo& model, const FeederOptions& options) {
  return std::make_unique<FrameFeeder>(model, options);
}

}  // namespace vidette

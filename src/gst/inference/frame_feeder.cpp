#include <utility>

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
      : model_(model), gallery_(options.gallery), cadence_(options.interval) {}

  Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) override {
    const auto annotations = std::make_shared<Annotations>(stream.read(buffer));
    Work work;
    std::vector<Tile> tiles;
    if (cadence_.isDue(overloaded, work)) {
      const auto frame =
          std::make_shared<VideoFrame>(buffer, stream.info(), stream.orientation(), GST_MAP_READ);
      const ImageView& image = frame->view();
      const PreprocessSpec& spec = model_.preprocess;
      if (spec.resize == Resize::Tiles) tiles = tilesOf(image, spec.size);
      for (const Tile& tile : tiles)
        work.tasks.push_back({Sample::of(model_, image, tile.region), frame});
      if (tiles.empty())
        work.tasks.push_back({Sample::of(model_, image, Rect::of(image.size)), frame});
    }
    work.shares.resize(work.tasks.size());
    for (std::size_t i = 0; i < tiles.size(); ++i) work.shares[i].trusted = tiles[i].trusted;
    work.attach = [&model = model_, gallery = gallery_, annotations, tiles](
                      BufferRef& out, std::span<Scene> results) {
      SceneRecord& record = annotations->record();
      if (!std::exchange(record.offeredToModel, true)) record.scene.inferred = !results.empty();
      if (model.family().findsObjects()) record.chainedStage.clear();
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
  const ModelInfo& model_;
  const Gallery* gallery_;
  Cadence cadence_;
};

}  // namespace

std::unique_ptr<Feeder> makeFrameFeeder(const ModelInfo& model, const FeederOptions& options) {
  return std::make_unique<FrameFeeder>(model, options);
}

}  // namespace vidette

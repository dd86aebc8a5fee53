#include "outputs/contact_sheet.hpp"

#include <format>
#include <utility>

#include "core/grids.hpp"
#include "outputs/sink.hpp"
#include "preprocess/rgb_copy.hpp"

namespace vidette {
namespace {

/// Draws around what the secrets cover together, in a smaller copy of their frame.
void outlineSecrets(Image& picture, std::vector<Secret> secrets, Size frame) {
  const Mapping shrink = Mapping::scaling(frame, picture.size);
  for (Secret& secret : secrets) {
    if (secret.shape.empty()) secret.shape = gridOver<std::uint8_t>(secret.box, {1, 1}, {1});
    layGrid(secret.shape, toFrame(secret.shape).then(shrink));
    secret.box = shrink(secret.box);
    secret.blocks = false;
  }
  const ShapeCover cover(secrets, false, picture.size);
  const Rect& bounds = cover.bounds();
  const auto has = [&](int x, int y) {
    return !intersection(bounds, {x, y, 1, 1}).empty() && cover.has(x, y);
  };
  Canvas canvas(ImageView::packed(picture.rgb.data(), picture.size, 3));
  for (int y = bounds.y; y < bounds.bottom(); ++y) {
    for (int x = bounds.x; x < bounds.right(); ++x) {
      if (has(x, y) && !(has(x - 2, y) && has(x + 2, y) && has(x, y - 2) && has(x, y + 2)))
        canvas.fill({x, y, 1, 1}, {0, 255, 0});
    }
  }
}

/// Gives the sheet a frame for each of a few equal spans of an input of any length: the one with
/// the most to hide. Its pictures are hidden like any other.
class ContactSheetSink final : public Sink {
 public:
  explicit ContactSheetSink(SinkContext& context) : context_(context) {}

  void write(const SinkItem& item) override {
    const Scene& scene = item.scene;
    if (!item.frame) return;
    const std::int64_t timeNs = timeline_.advance(scene.ptsNs).timeNs;
    if (!scene.inferred) return;  // It may show what has come since the last that was.
    if (seen_ / span_ == kMostTiles) joinSpans();
    const std::size_t place = seen_++ / span_;
    const std::size_t count = context_.pictures.secrets().size();
    if (place < picks_.size() && picks_[place].count >= count) return;
    picks_.resize(place + 1);
    picks_[place] = {tileOf(item, timeNs), count};
  }

  void close() override {
    std::vector<ContactSheet::Tile> tiles;
    for (Pick& pick : std::exchange(picks_, {})) {
      pick.tile.alarming = context_.pictures.foundNothing();
      if (pick.tile.alarming) pick.tile.remark += "nothing found to hide";
      tiles.push_back(std::move(pick.tile));
    }
    context_.lease->sheet->add(std::move(tiles));
  }

 private:
  static constexpr std::size_t kMostTiles = std::size_t{2} * ContactSheet::kColumns;

  struct Pick {
    ContactSheet::Tile tile{};
    std::size_t count = 0;
  };

  void joinSpans() {
    std::vector<Pick> joined;
    for (std::size_t i = 0; i < picks_.size(); i += 2)
      joined.push_back(std::move(picks_[picks_[i + 1].count > picks_[i].count ? i + 1 : i]));
    picks_ = std::move(joined);
    span_ *= 2;
  }

  ContactSheet::Tile tileOf(const SinkItem& item, std::int64_t timeNs) const {
    const std::vector<Secret>& secrets = context_.pictures.secrets();
    const Image whole = context_.pictures.cut(kEverywhere, item.frame);
    ContactSheet::Tile tile{shrunkTo(whole.picture(), ContactSheet::kPictureSize),
                            context_.input.id};
    outlineSecrets(tile.picture, secrets, whole.size);
    const std::int64_t tenths = std::max<std::int64_t>(timeNs, 0) / (kSecondNs / 10);
    if (!context_.input.still)
      tile.remark = std::format("{}:{:02}.{}  ", tenths / 600, tenths / 10 % 60, tenths % 10);
    return tile;
  }

  SinkContext& context_;
  Timeline timeline_;
  std::vector<Pick> picks_;
  std::size_t seen_ = 0;
  std::size_t span_ = 1;  ///< In inferred frames.
};

}  // namespace

std::unique_ptr<Sink> openContactSheet(SinkContext& context) {
  const bool wanted = context.lease->sheet && context.input.settings->hides();
  return wanted ? std::make_unique<ContactSheetSink>(context) : nullptr;
}

}  // namespace vidette

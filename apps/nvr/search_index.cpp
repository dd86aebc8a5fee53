#include "nvr/search_index.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "vidette/model_tools.hpp"

namespace vidette::nvr {
namespace {

using Levels = std::vector<std::uint8_t>;

/// A signed byte for each value. Only its direction counts.
Levels levelsOf(const std::vector<float>& embedding) {
  float largest = 1e-20F;
  for (const float value : embedding) largest = std::max(largest, std::abs(value));
  Levels levels;
  for (const float value : embedding)
    levels.push_back(static_cast<std::uint8_t>(std::lround(127 * value / largest)));
  return levels;
}

int valueOf(std::uint8_t level) {
  return (level ^ 0x80) - 0x80;
}

double cosineOf(const Levels& first, const Levels& second) {
  std::int64_t both = 0;
  std::int64_t firstSquared = 1;
  std::int64_t secondSquared = 1;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const std::int64_t a = valueOf(first[i]);
    const std::int64_t b = valueOf(second[i]);
    both += a * b;
    firstSquared += a * a;
    secondSquared += b * b;
  }
  return static_cast<double>(both) / std::sqrt(firstSquared) / std::sqrt(secondSquared);
}

}  // namespace

SearchIndex::SearchIndex(Kind kind, Stage stage, Catalog& catalog, const Tell& tell)
    : kind_(kind),
      stage_(std::move(stage)),
      modelName_((kind == Kind::People ? "people:" : "text:") +
                 std::filesystem::path(stage_.model).filename().string()),
      catalog_(catalog),
      problem_(kind == Kind::People ? "no model for people is set (nvr.search.people)"
                                    : "no model for text is set (nvr.search.text)"),
      worker_(tell) {
  catalog.extend("nvr", {R"(
    CREATE TABLE embeddings (
      event INTEGER NOT NULL REFERENCES events ON DELETE CASCADE, model TEXT NOT NULL,
      camera TEXT NOT NULL, utc_ns INTEGER NOT NULL, levels BLOB NOT NULL, UNIQUE (event, model));
    CREATE INDEX embeddings_by_time ON embeddings (model, utc_ns, camera);
  )"});
  if (stage_.model.empty()) return;
  problem_ = "its model is loading";
  worker_.give(0, [this, tell] { load(tell); });
}

void SearchIndex::load(const Tell& tell) {
  // On Linux it is this thread's alone, and the model's threads inherit it.
  constexpr int kNiceness = 5;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
  const auto note = [&](const std::string& text) { tell({Notice::Kind::Note, text}); };
  std::string problem;
  try {
    stage_.workers = std::max(stage_.workers, 1);
    stage_.threads = std::max(stage_.threads, 1);
    if (kind_ == Kind::Text) {
      const std::filesystem::path file =
          std::filesystem::exists(stage_.model) ? stage_.model : pullModel(stage_.model, note);
      words_ = std::make_unique<TextEncoder>(file.parent_path());
    }
    images_ = std::make_unique<ImageModel>(stage_, note);
    const Image blank{{8, 8}, std::vector<std::uint8_t>(192, 128)};
    if (images_->run(blank.picture()).embedding.empty())
      throw Error(stage_.model + " gives no embedding. If it should, set its module to embedding.");
  } catch (const std::exception& error) {
    problem = error.what();
    tell({Notice::Kind::Failure, "searching is not possible: " + problem});
  }
  const std::scoped_lock lock(mutex_);
  problem_ = problem;
}

std::string SearchIndex::problem() const {
  const std::scoped_lock lock(mutex_);
  return problem_;
}

void SearchIndex::requireReady() const {
  if (const std::string why = problem(); !why.empty()) throw Unavailable("cannot search: " + why);
}

void SearchIndex::add(const StoredEvent& event, const std::shared_ptr<const Image>& image,
                      const Picture& part) {
  if (stage_.model.empty()) return;
  worker_.give(image->rgb.size(), [this, event, image, part] {
    if (!problem().empty()) return;
    catalog_.execute("INSERT INTO embeddings SELECT id, ?, ?, utc_ns, ? FROM events WHERE id = ?",
                     {modelName_, event.camera, levelsOf(embeddingOf(part)), event.id});
  });
}

std::set<std::int64_t> SearchIndex::knownOf(const std::vector<std::int64_t>& events) const {
  std::set<std::int64_t> known;
  if (events.empty()) return known;
  catalog_.query(
      "SELECT event FROM embeddings WHERE event IN (SELECT value FROM json_each(?)) AND +model = ?",
      {textOf(events), modelName_},
      [&](const std::vector<SqlValue>& row) { known.insert(std::get<std::int64_t>(row[0])); });
  return known;
}

std::vector<float> SearchIndex::embeddingOf(std::int64_t event) const {
  std::vector<float> embedding;
  catalog_.query("SELECT levels FROM embeddings WHERE event = ? AND model = ?", {event, modelName_},
                 [&](const std::vector<SqlValue>& row) {
                   for (const std::uint8_t level : std::get<Levels>(row[0]))
                     embedding.push_back(static_cast<float>(valueOf(level)));
                 });
  if (!embedding.empty()) return embedding;
  requireReady();
  throw Missing(
      "that event has no embedding: it is not a person, was too small, or has not been indexed "
      "yet");
}

std::vector<float> SearchIndex::embeddingOf(const Picture& picture) const {
  requireReady();
  return images_->run(picture).embedding;
}

std::vector<float> SearchIndex::embeddingOf(const std::string& words) const {
  requireReady();
  return words_->embed(words);
}

std::vector<SearchIndex::Match> SearchIndex::nearest(const std::vector<float>& embedding,
                                                     const EventQuery& query) const {
  constexpr std::int64_t kMaxCompared = 200'000;
  const Levels wanted = levelsOf(embedding);
  std::multimap<double, std::int64_t, std::greater<>> best;
  catalog_.query(
      "SELECT event, levels FROM embeddings WHERE model = ? AND utc_ns >= ? AND utc_ns < ? "
      "AND ? IN ('', camera) ORDER BY utc_ns DESC LIMIT ?",
      {modelName_, query.span.startNs, query.span.endNs, query.camera, kMaxCompared},
      [&](const std::vector<SqlValue>& row) {
        const auto& levels = std::get<Levels>(row[1]);
        if (levels.size() != wanted.size()) return;
        best.emplace(cosineOf(wanted, levels), std::get<std::int64_t>(row[0]));
        if (std::ssize(best) > query.limit) best.erase(std::prev(best.end()));
      });
  std::vector<Match> matches;
  for (const auto& [similarity, event] : best) matches.push_back({event, similarity});
  return matches;
}

}  // namespace vidette::nvr

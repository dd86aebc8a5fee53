#pragma once

#include <set>

#include "nvr/worker.hpp"
#include "vidette/catalog.hpp"
#include "vidette/text_encoder.hpp"

namespace vidette::nvr {

/// Keeps an embedding for each sighting in the catalog, and finds the nearest. Any thread may use
/// it.
class SearchIndex {
 public:
  enum class Kind : std::uint8_t { People, Text };

  struct Match {
    std::int64_t event = 0;
    double similarity = 0;
  };

  /// The model is loaded, and run, at a lower priority than the cameras' analysis.
  SearchIndex(Kind kind, Stage stage, Catalog& catalog, const Tell& tell);

  /// Empty when it can be used.
  std::string problem() const;
  std::uint64_t dropped() const { return worker_.dropped(); }

  void add(const StoredEvent& event, const std::shared_ptr<const Image>& image,
           const Picture& part);

  /// Those of the events that have an embedding.
  std::set<std::int64_t> knownOf(const std::vector<std::int64_t>& events) const;
  std::vector<float> embeddingOf(std::int64_t event) const;
  std::vector<float> embeddingOf(const Picture& picture) const;
  std::vector<float> embeddingOf(const std::string& words) const;
  /// The best first. Of the query it heeds the camera, the span and the limit.
  std::vector<Match> nearest(const std::vector<float>& embedding, const EventQuery& query) const;

 private:
  void load(const Tell& tell);
  void requireReady() const;

  Kind kind_;
  Stage stage_;
  std::string modelName_;
  Catalog& catalog_;

  mutable std::mutex mutex_;  ///< Guards the problem. The models are set before it is cleared.
  std::string problem_;
  std::unique_ptr<ImageModel> images_;
  std::unique_ptr<TextEncoder> words_;
  Worker worker_;
};

}  // namespace vidette::nvr

#include "decoders/common/ctc.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "decoders/common/activations.hpp"

namespace vidette {
namespace {

std::span<const float> rowOf(const CtcScores& scores, std::size_t step) {
  return scores.values.subspan(step * scores.tokens, scores.tokens);
}

std::span<const float> probabilitiesOf(const CtcScores& scores, std::size_t step,
                                       std::vector<float>& scratch) {
  if (!scores.logits) return rowOf(scores, step);
  softmax(rowOf(scores, step), scratch);
  return scratch;
}

int bestToken(const CtcScores& scores, std::span<const float> row) {
  if (scores.allowed.empty()) return static_cast<int>(std::ranges::max_element(row) - row.begin());
  return std::ranges::max(scores.allowed, {}, [&](int id) { return row[id]; });
}

/// One reading so far, and the probability of all the paths that give it.
struct Beam {
  std::vector<CtcToken> tokens{};
  std::string text{};
  double endingInBlank = 0;
  double endingInToken = 0;

  double total() const { return endingInBlank + endingInToken; }
};

class BeamSearch {
 public:
  BeamSearch(const std::vector<std::string>& texts, const TextPattern& pattern)
      : texts_(texts), pattern_(pattern) {}

  void advance(std::size_t step, std::span<const float> row, std::vector<int> ids) {
    const auto probability = [&](int id) { return std::max(unit(row[id]), kLeastProbability); };
    const std::size_t tried = std::min(ids.size(), kTokensTried);
    std::ranges::partial_sort(ids, ids.begin() + static_cast<std::ptrdiff_t>(tried), std::greater{},
                              probability);
    ids.resize(tried);
    std::map<std::vector<int>, Beam> next;
    for (const Beam& beam : beams_) {
      const int last = beam.tokens.empty() ? 0 : beam.tokens.back().id;
      std::vector<int> key(beam.tokens.size());
      std::ranges::transform(beam.tokens, key.begin(), &CtcToken::id);
      Beam& same = next.try_emplace(key, beam.tokens, beam.text).first->second;
      same.endingInBlank += beam.total() * probability(0);
      same.endingInToken += beam.endingInToken * probability(last);
      key.push_back(0);
      for (const int id : ids) {
        if (id == 0 || matchOf(beam.text + texts_[id]) == TextPattern::Match::No) continue;
        key.back() = id;
        const auto [longer, added] = next.try_emplace(key, beam.tokens, beam.text + texts_[id]);
        if (added) longer->second.tokens.push_back({id, step, step + 1, 0});
        float& peak = longer->second.tokens.back().probability;
        peak = std::max(peak, unit(row[id]));
        longer->second.endingInToken +=
            (id == last ? beam.endingInBlank : beam.total()) * probability(id);
      }
    }
    keepBest(std::move(next));
  }

  std::vector<CtcToken> best() {
    const auto found = std::ranges::find_if(
        beams_, [&](const Beam& beam) { return matchOf(beam.text) == TextPattern::Match::Whole; });
    return found != beams_.end() ? found->tokens : std::vector<CtcToken>{};
  }

 private:
  static constexpr std::size_t kBeams = 10;
  static constexpr std::size_t kTokensTried = 8;
  static constexpr float kLeastProbability = 1e-12F;

  TextPattern::Match matchOf(const std::string& text) {
    const auto [known, added] = matches_.try_emplace(text);
    if (added) known->second = pattern_.match(text);
    return known->second;
  }

  void keepBest(std::map<std::vector<int>, Beam> next) {
    beams_.clear();
    for (auto& [key, beam] : next) beams_.push_back(std::move(beam));
    std::ranges::stable_sort(beams_, std::greater{}, &Beam::total);
    beams_.resize(std::min(beams_.size(), kBeams));
    const double scale = beams_.front().total();  // Keeps long products from vanishing.
    for (Beam& beam : beams_) {
      beam.endingInBlank /= scale;
      beam.endingInToken /= scale;
    }
  }

  const std::vector<std::string>& texts_;
  const TextPattern& pattern_;
  std::vector<Beam> beams_{{.endingInBlank = 1}};
  std::map<std::string, TextPattern::Match> matches_;
};

}  // namespace

std::vector<CtcToken> readGreedily(const CtcScores& scores) {
  std::vector<CtcToken> tokens;
  std::vector<float> scratch;
  int previous = 0;
  for (std::size_t step = 0; step < scores.steps(); ++step) {
    const int id = bestToken(scores, rowOf(scores, step));
    if (id != 0 && id != previous)
      tokens.push_back({id, step, step, unit(probabilitiesOf(scores, step, scratch)[id])});
    if (id != 0) tokens.back().endStep = step + 1;
    previous = id;
  }
  return tokens;
}

std::vector<CtcToken> readMatching(const CtcScores& scores, const std::vector<std::string>& texts,
                                   const TextPattern& pattern) {
  std::vector<int> ids = scores.allowed;
  if (ids.empty()) {
    ids.resize(scores.tokens);
    std::iota(ids.begin(), ids.end(), 0);
  }
  BeamSearch search(texts, pattern);
  std::vector<float> scratch;
  for (std::size_t step = 0; step < scores.steps(); ++step)
    search.advance(step, probabilitiesOf(scores, step, scratch), ids);
  return search.best();
}

}  // namespace vidette

#pragma once

#include <algorithm>
#include <map>
#include <string>

namespace vidette {

/// Finds the answer that has had the most weight over a track's life.
template <typename Answer = std::string>
class Votes {
 public:
  void add(const Answer& answer, float weight) {
    // A reader that gives new text on every frame must not grow it without end.
    constexpr std::size_t kMaxAnswers = 64;
    if (weights_.size() >= kMaxAnswers && !weights_.contains(answer))
      weights_.erase(std::ranges::min_element(weights_, {}, &Entry::second));
    weights_[answer] += weight;
  }

  Answer winner() const {
    return weights_.empty() ? Answer{}
                            : std::ranges::max_element(weights_, {}, &Entry::second)->first;
  }

 private:
  using Entry = std::pair<const Answer, double>;

  std::map<Answer, double> weights_;
};

}  // namespace vidette

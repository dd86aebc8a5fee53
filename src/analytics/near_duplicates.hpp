#pragma once

#include <deque>

#include "vidette/image.hpp"

namespace vidette {

/// Tells frames that add little to a training set from those that add something.
class NearDuplicates {
 public:
  /// False if it is like one of the latest that were admitted, in its pixels and in its objects.
  bool admit(const Image& picture, const Scene& scene);

 private:
  struct Likeness {
    Image tiny{};
    std::vector<std::pair<std::string, Box>> objects{};

    bool resembles(const Likeness& other) const;
  };

  std::deque<Likeness> admitted_;
};

}  // namespace vidette

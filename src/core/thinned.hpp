#pragma once

#include <cstddef>
#include <vector>

namespace vidette {

/// Keeps evenly spaced items of a sequence of any length: from half of `Most` up to `Most`.
template <typename Item, std::size_t Most>
class Thinned {
 public:
  /// `make` gives the next item, and is called only if that is kept.
  template <typename Make>
  void offer(const Make& make) {
    if (seen_++ % step_ != 0) return;
    if (items_.size() == Most) {
      for (std::size_t i = 1; i < Most / 2; ++i) items_[i] = std::move(items_[2 * i]);
      items_.resize(Most / 2);
      step_ *= 2;
    }
    items_.push_back(make());
  }

  const std::vector<Item>& items() const { return items_; }
  /// How many were offered.
  std::size_t seen() const { return seen_; }

 private:
  static_assert(Most % 2 == 0);

  std::vector<Item> items_;
  std::size_t seen_ = 0;
  std::size_t step_ = 1;
};

}  // namespace vidette

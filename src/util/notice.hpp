#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace vidette {

/// Takes a sentence that the user should see, such as what was assumed about a model.
using Notify = std::function<void(const std::string&)>;

/// Keeps the first sentence that it is offered, for one taker. Any thread may use it.
class FirstNotice {
 public:
  void offer(std::string text) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(offered_, true)) text_ = std::move(text);
  }

  std::optional<std::string> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(text_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  bool offered_ = false;
  std::optional<std::string> text_;
};

}  // namespace vidette

#pragma once

#include <atomic>
#include <mutex>

#include "util/notice.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

/// Runs the application's callbacks, one at a time. An exception from one stops the job.
class Callbacks {
 public:
  explicit Callbacks(std::atomic<bool>& stopping) : stopping_(stopping) {}

  void deliver(const Result& result) { call(onResult, result); }
  void tell(const Notice& notice) { call(onNotice, notice); }

  Notify noteTaker() {
    return [this](const std::string& text) { tell({Notice::Kind::Note, text}); };
  }

  /// Call it when no other thread is left.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  std::function<void(const Result&)> onResult;
  std::function<void(const Notice&)> onNotice;

 private:
  template <typename Value>
  void call(const std::function<void(const Value&)>& callback, const Value& value) {
    const std::scoped_lock lock(mutex_);
    try {
      if (callback && !failure_) callback(value);
    } catch (...) {
      failure_ = std::current_exception();
      stopping_ = true;
    }
  }

  std::atomic<bool>& stopping_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace vidette

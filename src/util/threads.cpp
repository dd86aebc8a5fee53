#include "util/threads.hpp"

#include <latch>
#include <vector>

#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr const char* kThreadAdvice =
    "Raise the limit on threads or on memory: ulimit -u and -v, TasksMax= for systemd, or "
    "--pids-limit for a container";

}  // namespace

void failForThread() {
  fail("cannot start a thread. ", kThreadAdvice);
}

void requireThreads(std::size_t count, const std::string& what) {
  std::latch counted(1);
  std::vector<pthread_t> started;
  started.reserve(count);
  // Not std::thread, whose every start and end would set up an arena of malloc's.
  const auto wait = [](void* latch) -> void* {
    static_cast<std::latch*>(latch)->wait();
    return nullptr;
  };
  for (pthread_t one{};
       started.size() < count && pthread_create(&one, nullptr, wait, &counted) == 0;)
    started.push_back(one);
  counted.count_down();
  for (const pthread_t one : started) pthread_join(one, nullptr);
  if (started.size() < count)
    fail("for ", what, ", about ", count, " more threads are needed, but only ", started.size(),
         " can be started. ", kThreadAdvice);
}

}  // namespace vidette

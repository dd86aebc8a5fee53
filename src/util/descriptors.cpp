#include "util/descriptors.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <mutex>

#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr const char* kDescriptorAdvice =
    "Raise it with ulimit -n, LimitNOFILE= for systemd, or --ulimit nofile= for a container";

struct Claims {
  std::mutex mutex;
  std::size_t total = 0;
  std::size_t others = 0;  ///< Those that were open before the first claim.
};

Claims& claims() {
  static auto& all = *new Claims;  // A claim may end after the statics have.
  return all;
}

/// Gives the soft limit, after raising it to `wanted` or as near as is allowed.
std::size_t raiseDescriptorLimit(std::size_t wanted) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{std::min<rlim_t>(wanted, limit.rlim_max), limit.rlim_max};
  if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return std::min<rlim_t>(limit.rlim_cur, INT_MAX);
}

/// The lowest numbers are given out first, so this seldom looks at more than `count`.
bool hasFreeDescriptors(std::size_t count, std::size_t limit) {
  for (auto number = static_cast<int>(limit); count > 0 && number-- > 0;)
    count -= fcntl(number, F_GETFD) < 0 ? 1 : 0;
  return count == 0;
}

std::size_t countOpenDescriptors() {
  std::error_code unknown;
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd", unknown), {});
}

}  // namespace

void requireDescriptors(std::size_t count) {
  const std::scoped_lock lock(claims().mutex);
  std::size_t limit = raiseDescriptorLimit(0);
  if (hasFreeDescriptors(count, limit)) return;
  limit = raiseDescriptorLimit(2 * limit + count);
  if (!hasFreeDescriptors(count, limit))
    fail("the process has run out of file descriptors: its limit is ", limit, " open files. ",
         kDescriptorAdvice);
}

DescriptorClaim::DescriptorClaim(std::size_t count, const std::string& what) : count_(count) {
  // For models, tables, brokers and servers.
  constexpr std::size_t kSpare = 48;
  // A claim is the usual need. Sound, TLS, recorders and viewers take more.
  constexpr std::size_t kHeadroom = 4;
  Claims& all = claims();
  const std::scoped_lock lock(all.mutex);
  if (all.total == 0) all.others = countOpenDescriptors();
  const std::size_t needed = all.others + kSpare + all.total + count;
  if (const std::size_t limit = raiseDescriptorLimit(kHeadroom * needed); limit < needed)
    fail<UsageError>("with ", what, ", about ", needed,
                     " file descriptors are needed, but the limit is ", limit, " open files. ",
                     kDescriptorAdvice);
  all.total += count;
}

DescriptorClaim::~DescriptorClaim() {
  const std::scoped_lock lock(claims().mutex);
  claims().total -= count_;
}

}  // namespace vidette

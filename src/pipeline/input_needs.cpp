#include "pipeline/input_needs.hpp"

#include <algorithm>

#include "util/descriptors.hpp"
#include "util/fail.hpp"
#include "util/threads.hpp"

namespace vidette {
namespace {

std::size_t threadsFor(const Input& input) {
  const SourceSettings& settings = *input.settings;
  const std::size_t reading = input.camera ? 6 : input.live() ? 9 : 3;
  const std::size_t cores = input.still ? 0 : settings.cores;
  const std::size_t writing = settings.draws() ? 3 + cores : 0;
  return reading + cores / 2 + settings.stages.size() + writing;
}

}  // namespace

std::size_t descriptorsFor(const Input& input) {
  // The bus of each of its two pipelines takes two. A connection has a socket and a wake-up.
  constexpr std::size_t kForPipelines = 4;
  constexpr std::size_t kForConnection = 2;
  return input.live() ? kForPipelines + (input.camera ? 0 : kForConnection) : 0;
}

void requireDescriptorsFor(const std::vector<Input>& inputs) {
  std::size_t count = 0;
  for (const Input& input : inputs) count += descriptorsFor(input);
  if (const auto live = std::ranges::count_if(inputs, &Input::live); live > 1) {
    [[maybe_unused]] const DescriptorClaim trial(count, concat(live, " live sources"));
  }
}

void requireThreadsFor(const std::vector<Input>& inputs, std::size_t filesAtOnce) {
  constexpr std::size_t kForLibraries = 4;  // Such as GLib's and Pango's own.
  std::size_t count = kForLibraries;
  std::size_t files = 0;
  std::size_t running = 0;
  for (const Input& input : inputs) {
    if (!input.live() && files++ >= filesAtOnce) continue;
    count += threadsFor(input);
    ++running;
  }
  requireThreads(count, running == 1 ? inputs.front().id : concat(running, " inputs at once"));
}

}  // namespace vidette

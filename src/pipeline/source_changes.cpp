#include "pipeline/source_changes.hpp"

#include <algorithm>

namespace vidette {

SourceChanges::SourceChanges(SourceThreads& threads, const std::vector<Input>& plan,
                             const std::set<std::string>& known)
    : threads_(threads) {
  const std::vector<Input> running = threads.running();
  for (const Input& input : running) {
    if (!input.live() || std::ranges::count(plan, input.id, &Input::id) > 0) continue;
    ending_.push_back(input.id);
    sentences_.push_back(input.id + " is removed");
  }
  for (const Input& input : plan) {
    const auto earlier = std::ranges::find(running, input.id, &Input::id);
    if (!input.live() && (known.contains(input.id) || earlier != running.end())) continue;
    if (earlier == running.end()) {
      starting_.push_back(input);
      sentences_.push_back(input.id + " is added");
    } else if (const Difference difference = differenceBetween(*earlier, input);
               difference == Difference::Site) {
      redrawn_.push_back(input);
      sentences_.push_back(input.id + " goes on with its new lines, zones or rules");
    } else if (difference == Difference::More) {
      ending_.push_back(input.id);
      starting_.push_back(input);
      sentences_.push_back(input.id + " starts again with its new settings");
    }
  }
}

void SourceChanges::begin() {
  for (const std::string& id : ending_) threads_.remove(id);
  for (const Input& input : redrawn_) threads_.changeSite(input);
}

void SourceChanges::finish() {
  std::vector<Input> files;
  for (const Input& input : starting_) {
    if (!input.live()) files.push_back(input);
    if (input.live())
      threads_.add(input.id,
                   [&](const std::vector<Input>& /*running*/) { return std::vector{input}; });
  }
  if (!files.empty())
    threads_.add(files.front().id, [&](const std::vector<Input>& /*running*/) { return files; });
}

}  // namespace vidette

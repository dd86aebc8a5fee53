#include "pipeline/job_outputs.hpp"

#include "util/url.hpp"

namespace vidette {

JobOutputs::JobOutputs(const Outputs& ofJob, Callbacks& callbacks, std::atomic<bool>& stopping)
    : callbacks_(callbacks),
      host_{std::bind_front(&JobOutputs::tell, this), stopping},
      shared_(ofJob, host_) {}

void JobOutputs::tell(const Notice& notice) {
  if (const std::scoped_lock lock(mutex_);
      notice.kind == Notice::Kind::Failure && !failures_.insert(notice.text).second)
    return;
  callbacks_.tell(notice);
}

void JobOutputs::open(const std::vector<Input>& planned) {
  for (const Input& input : planned) {
    if (!leases_.contains(input.settings))
      leases_[input.settings] = shared_.lease(input.settings->outputs, input.settings->site);
  }
  // A source whose name is fit for a topic comes before those that only turn into it.
  for (const bool plain : {true, false}) {
    for (const Input& input : planned) {
      for (const auto& [key, publisher] : leases_[input.settings]->publishers) {
        if ((slugOf(input.id) == input.id) == plain) publisher->expect(input.id);
      }
    }
  }
}

std::vector<TableFile*> JobOutputs::tables() const {
  std::set<TableFile*> tables;
  for (const auto& [settings, lease] : leases_) {
    for (const auto& [path, table] : lease->tables) tables.insert(table.get());
  }
  return {tables.begin(), tables.end()};
}

JobOutputs::Lease JobOutputs::leaseFor(const Input& input) {
  std::unique_lock lock(mutex_);
  if (const auto held = leases_.find(input.settings); held != leases_.end())
    return input.live() ? std::move(leases_.extract(held).mapped()) : held->second;
  lock.unlock();
  return shared_.lease(input.settings->outputs, input.settings->site);
}

void JobOutputs::forget(const Input& input) {
  std::unique_lock lock(mutex_);
  const auto unused = leases_.extract(input.settings);
  lock.unlock();
}

void JobOutputs::close() {
  leases_.clear();
  shared_.close();
}

std::string JobOutputs::firstFailure() const {
  const std::scoped_lock lock(mutex_);
  return failures_.empty() ? "" : *failures_.begin();
}

}  // namespace vidette

#include "model/instances.hpp"

#include <map>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

std::shared_ptr<Executor> acquireExecutor(const std::string& id, const ModelOptions& options,
                                          const Notify& notify) {
  const auto load = [&] { return std::make_shared<Executor>(Model::load(options, notify)); };
  if (id.empty()) return load();

  static std::mutex mutex;  // Held while loading, so that a second user waits for the first.
  static std::map<std::string, std::weak_ptr<Executor>> instances;
  const std::scoped_lock lock(mutex);
  std::erase_if(instances, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Executor> executor = instances[id].lock();
  if (!executor) {
    instances[id] = executor = load();
  } else if (const auto names = differences(executor->model().options, options); !names.empty()) {
    fail<UsageError>("model-instance-id '", id, "' is in use with another ", join(names),
                     ". Give both the same settings, or different ids.");
  }
  return executor;
}

}  // namespace vidette

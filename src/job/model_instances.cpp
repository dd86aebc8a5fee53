#include "job/model_instances.hpp"

#include <map>

#include "job/options.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

std::vector<std::string> differences(const ModelOptions& a, const ModelOptions& b) {
  std::vector<std::string> names;
  for (const Option<Stage>& option : kStageOptions) {
    if (!option.has(kLoadsModel) || option.isSameIn(a, b)) continue;
    std::error_code missing;
    if (option.form == Form::Path || option.form == Form::Model) {
      const auto path = std::get<std::string Stage::*>(option.member);
      if (std::filesystem::equivalent(a.*path, b.*path, missing)) continue;
    }
    names.emplace_back(option.property);
  }
  if (a.lowLatency != b.lowLatency) names.emplace_back("low-latency");
  if (a.undecoded != b.undecoded) names.emplace_back("kind of input or output");
  return names;
}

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
    fail<UsageError>("model-instance-id '", id, "' is already in use with a different ",
                     join(names), ". Give both the same settings, or different ids.");
  }
  return executor;
}

}  // namespace vidette

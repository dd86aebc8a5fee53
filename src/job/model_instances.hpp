#pragma once

#include "model/executor.hpp"

namespace vidette {

/// The properties that affect a loaded model, in which two sets of options differ.
std::vector<std::string> differences(const ModelOptions& a, const ModelOptions& b);

/// The process's executor for an instance id, loaded on first use and freed after the last.
/// An empty id shares nothing. Throws if the id is in use with other options.
std::shared_ptr<Executor> acquireExecutor(const std::string& id, const ModelOptions& options,
                                          const Notify& notify);

}  // namespace vidette

#pragma once

#include "core/notice.hpp"
#include "model/model_info.hpp"

namespace vidette {

/// A model that is loaded, understood and ready to run.
struct Model {
  ModelOptions options{};
  std::filesystem::path file{};
  std::string backend{};
  std::unique_ptr<Network> network{};
  ModelInfo info{};

  std::size_t batchSize = 1;
  std::size_t workers = 1;
  int threads = 1;  ///< For each worker.

  const Family& family() const { return info.family(); }
  const std::string& stage() const { return info.stage(); }

  /// Fetches the model if it is a name in the catalog. Errors name the file.
  /// `compiling` holds what only `vidette compile` sets.
  static Model load(const ModelOptions& options, const Notify& notify,
                    const LoadOptions& compiling = {});
};

/// Throws UsageError unless the model can be run on objects.
void requireChainable(const ModelInfo& model);

}  // namespace vidette

#pragma once

#include "model/any_shape.hpp"
#include "util/notice.hpp"

namespace vidette {

/// A model that is loaded, understood and ready to run.
struct Model {
  ModelOptions options{};
  std::filesystem::path file{};
  Graph graph{};
  std::string backend{};
  std::string backendSwitch{};  ///< A KEY=VALUE that its trial chose, or nothing.
  std::unique_ptr<Network> network{};
  ModelInfo info{};

  std::map<std::string, Shape> fixedShapes{};  ///< Those that it was compiled for.
  std::size_t batchSize = 1;
  std::size_t workers = 1;
  int threads = 1;          ///< For each worker.
  std::string filesRead{};  ///< The stamps of all that describes it.
  bool strays = false;      ///< Its results are not those of its format's reference backend.
  /// The first reason to doubt its results, from loading or from any run.
  std::unique_ptr<FirstNotice> doubt = std::make_unique<FirstNotice>();

  const Family& family() const { return info.family(); }
  const std::string& stage() const { return info.stage(); }
  /// Says that reason, unless there is none or it has been said.
  void tellDoubt(const Notify& notify) const;

  /// Fetches the model if it is a name in the catalog. Errors name the file.
  /// Only `vidette compile` gives `compiling`, or a graph to run in place of the file's.
  static Model load(const ModelOptions& options, const Notify& notify,
                    const LoadOptions& compiling = {}, const std::optional<Graph>& graph = {});
};

/// Throws UsageError unless the model can be run on objects.
void requireChainable(const ModelInfo& model);

}  // namespace vidette

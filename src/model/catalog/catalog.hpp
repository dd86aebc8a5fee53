#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/catalog/download.hpp"
#include "util/notice.hpp"

namespace vidette {

/// A name for exactly one set of weights.
struct CatalogEntry {
  std::string name;
  std::string task;
  std::string licence;
  RemoteFile weights;
  std::vector<RemoteFile> companions{};  ///< Configs, which go beside the model.
  std::uint64_t bytes = 0;
  std::string exporter;   ///< The script that turns the weights into ONNX, if they need one.
  std::string modelInfo;  ///< JSON.
  bool tested = false;    ///< The project has run these very weights.
  bool realTime = false;  ///< On two CPU cores.

  /// Where it is, or would be, in the user's cache.
  std::filesystem::path file() const;
  /// Downloads and exports it unless the cache has it.
  void fetch(const Notify& notify) const;
};

/// The entries of share/vidette/catalog.json, or of the file that VIDETTE_CATALOG names.
/// The default detector is the first.
std::vector<CatalogEntry> catalog();

/// The first detector of the catalog that can be had. It says so if that is not the first.
CatalogEntry fetchDefaultDetector(const Notify& notify);

/// The file for what a user gave as a model: a path, a name in the catalog, or hf:OWNER/REPO.
std::filesystem::path locateModel(const std::string& model, const Notify& notify);

}  // namespace vidette

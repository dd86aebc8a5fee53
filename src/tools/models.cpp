#include "model/catalog/catalog.hpp"
#include "model/catalog/scripts.hpp"
#include "util/installation.hpp"
#include "vidette/model_tools.hpp"

namespace vidette {

std::vector<CatalogModel> listModels() {
  std::vector<CatalogModel> models;
  for (const CatalogEntry& entry : catalog()) {
    models.push_back({entry.name, entry.task, entry.licence, entry.bytes, entry.tested,
                      std::filesystem::exists(entry.file())});
  }
  return models;
}

std::string pullModel(const std::string& name, const NoteCallback& note) {
  const std::filesystem::path file = locateModel(name, note);
  if (!std::filesystem::exists(file)) {
    throw UsageError("found the model '" + name +
                     "'; expected a name in the catalog, or hf:OWNER/REPO");
  }
  return file;
}

std::string exportModel(const std::string& checkpoint, const std::string& folder) {
  return runExportScript("checkpoint.py", {cacheFolder(), checkpoint, folder});
}

}  // namespace vidette

#include "model/catalog/catalog.hpp"

#include <glib.h>

#include <algorithm>
#include <fstream>

#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/owned.hpp"
#include "core/text.hpp"
#include "model/readers/json.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

void runExporter(const std::string& script, const fs::path& weights, const fs::path& target) {
  PartialFile partial(target);
  const fs::path program = dataFolder() / "export" / script;
  std::vector<const char*> command{"python3", program.c_str(), weights.c_str(),
                                   partial.path().c_str(), nullptr};
  char* errors = nullptr;
  int status = 0;
  const bool started =
      g_spawn_sync(nullptr, const_cast<char**>(command.data()), nullptr, G_SPAWN_SEARCH_PATH,
                   nullptr, nullptr, nullptr, &errors, &status, nullptr) != 0;
  const Owned<char, g_free> messages(errors);
  if (!started || status != 0) {
    fail(program.string(), " failed; it needs python3 with numpy and onnx. ",
         messages ? trim(messages.get()) : "");
  }
  partial.commit();
}

void writeFile(const fs::path& target, const std::string& text) {
  PartialFile partial(target);
  if (!(std::ofstream(partial.path()) << text << std::flush))
    fail("cannot write ", target.string());
  partial.commit();
}

}  // namespace

fs::path CatalogEntry::file() const {
  constexpr std::size_t kDigits = 12;
  return cacheFolder() / "models" / weights.sha256.substr(0, kDigits) / (name + ".onnx");
}

void CatalogEntry::fetch(const Notify& notify) const {
  const fs::path model = file();
  if (fs::exists(model)) return;
  const fs::path original =
      exporter.empty() ? model : fs::path(model).replace_extension(".weights");
  writeFile(fs::path(model).replace_extension(".json"), modelInfo);
  if (!fs::exists(original)) {
    notify(concat("downloading ", name, " (", licence, ") from ", weights.url));
    download(weights, original);
  }
  if (!exporter.empty()) {
    notify(concat("exporting ", name, " to ONNX"));
    runExporter(exporter, original, model);
    fs::remove(original);
  }
}

std::vector<CatalogEntry> catalog() {
  const char* chosen = g_getenv("VIDETTE_CATALOG");
  const fs::path path = chosen != nullptr ? chosen : dataFolder() / "catalog.json";
  std::vector<CatalogEntry> entries;
  for (const JsonValue& json : JsonValue::read(path, "catalog").items()) {
    entries.push_back({.name = json["name"].string(),
                       .task = json["task"].string(),
                       .licence = json["licence"].string(),
                       .weights = {json["url"].string(), json["sha256"].string()},
                       .exporter = json["exporter"] ? json["exporter"].string() : "",
                       .modelInfo = json["model_info"].dump(),
                       .realTime = json["real_time"].boolean()});
  }
  return entries;
}

CatalogEntry fetchDefaultDetector(const Notify& notify) {
  std::vector<std::string> missed;
  for (const CatalogEntry& entry : catalog()) {
    if (entry.task != "detection") continue;
    if (!missed.empty()) {
      notify(concat("falling back from ", missed.back(), " to ", entry.name,
                    entry.realTime ? "" : ", which is much slower"));
    }
    try {
      entry.fetch(notify);
      return entry;
    } catch (const DownloadError& error) {
      notify(error.what());
      missed.push_back(entry.name);
    }
  }
  fail("could not download a default model (", join(missed), "). Give a model file.");
}

fs::path locateModel(const std::string& model, const Notify& notify) {
  if (model.empty()) return fetchDefaultDetector(notify).file();
  const fs::path path(model);
  if (fs::is_regular_file(path) || path.has_parent_path()) return path;
  std::vector<std::string> names;
  for (const CatalogEntry& entry : catalog()) {
    if (entry.name == model) {
      entry.fetch(notify);
      return entry.file();
    }
    names.push_back(entry.name);
  }
  fail("the model '", model, "' is neither a file nor a name in the catalog (", join(names), ")");
}

}  // namespace vidette

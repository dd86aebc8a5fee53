#include "model/catalog/catalog.hpp"

#include <glib.h>

#include <algorithm>

#include "model/catalog/hub.hpp"
#include "model/catalog/scripts.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/json_value.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"

namespace vidette {

namespace fs = std::filesystem;

fs::path CatalogEntry::file() const {
  constexpr std::size_t kDigits = 12;
  return cacheFolder() / "models" / weights.sha256.substr(0, kDigits) /
         (name + (weights.url.ends_with(".tflite") ? ".tflite" : ".onnx"));
}

void CatalogEntry::fetch(const Notify& notify) const {
  const fs::path model = file();
  if (fs::exists(model)) return;
  const fs::path original =
      exporter.empty() ? model : fs::path(model).replace_extension(".weights");
  writeWholeFile(fs::path(model).replace_extension(".json"), modelInfo);
  for (const RemoteFile& companion : companions)
    download(companion, model.parent_path() / fs::path(companion.url).filename());
  if (!fs::exists(original)) {
    notify(concat("downloading ", name, " (", licence, ") from ", weights.url));
    download(weights, original);
  }
  if (!exporter.empty()) {
    notify(concat("exporting ", name, " to ONNX"));
    PartialFile exported(model);
    runExportScript(exporter, {original, exported.path()});
    exported.commit();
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
                       .bytes = static_cast<std::uint64_t>(json["megabytes"].between(0, 1e6) * 1e6),
                       .exporter = json["exporter"] ? json["exporter"].string() : "",
                       .modelInfo = json["model_info"].dump(),
                       .tested = json["tested"].boolean(),
                       .realTime = json["real_time"].boolean()});
    if (!json["companions"]) continue;
    for (const JsonValue& file : json["companions"].items()) {
      entries.back().companions.push_back({file["url"].string(), file["sha256"].string()});
    }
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
  if (model.starts_with(kHubPrefix)) return fetchFromHub(model, notify);
  fs::path path(model);
  if (fs::is_regular_file(path) || path.has_parent_path()) return path;
  std::vector<std::string> names;
  for (const CatalogEntry& entry : catalog()) {
    if (entry.name == model) {
      entry.fetch(notify);
      return entry.file();
    }
    names.push_back(entry.name);
  }
  if (fs::exists(path)) return path;
  fail("the model '", model, "' is neither a file nor a name in the catalog (", join(names), ")");
}

}  // namespace vidette

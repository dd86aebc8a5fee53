#include "model/catalog/hub.hpp"

#include <glib.h>

#include <algorithm>
#include <map>

#include "model/catalog/download.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/json_value.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const char* otherwise) {
  const char* value = g_getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

/// These become parts of URLs and of paths in the cache, so they must not lead out of either.
bool isPlainPath(std::string_view path) {
  return std::ranges::all_of(split(path, '/'), [](std::string_view part) {
    return !part.empty() && !part.starts_with('.') && std::ranges::all_of(part, [](char letter) {
      return g_ascii_isalnum(letter) ||
             std::string_view("._-+").find(letter) != std::string_view::npos;
    });
  });
}

struct HubName {
  std::string repository;
  std::string revision = "main";
  std::string file{};

  explicit HubName(std::string_view name) {
    const std::string_view path = name.substr(kHubPrefix.size());
    const std::size_t end = path.find('/', path.find('/') + 1);
    const std::vector<std::string_view> parts = split(path.substr(0, end), '@');
    repository = parts.front();
    if (parts.size() > 1) revision = parts.back();
    if (end != std::string_view::npos) file = path.substr(end + 1);
    if (parts.size() > 2 || repository.find('/') == std::string::npos ||
        !isPlainPath(repository + "/" + revision + (file.empty() ? "" : "/" + file))) {
      fail<UsageError>("found the model '", name, "'; expected hf:OWNER/REPO[@REVISION][/FILE]");
    }
  }
};

/// From each file's name to its SHA-256, which the hub states for large files only.
using Listing = std::map<std::string, std::string>;

std::string chooseModel(const Listing& files, const HubName& name) {
  if (!name.file.empty()) {
    if (!files.contains(name.file)) fail(name.repository, " has no file ", name.file);
    return name.file;
  }
  std::vector<std::string> models;
  for (const auto& [file, digest] : files) {
    if (file == "model.onnx" || file == "onnx/model.onnx") return file;
    if (file.ends_with(".onnx") || file.ends_with(".tflite") || file.ends_with(".xml"))
      models.push_back(file);
  }
  if (models.empty()) {
    fail(name.repository,
         " has no ONNX, TFLite or OpenVINO file. Convert it with 'vidette models export hf:",
         name.repository, "'.");
  }
  if (models.size() > 1) {
    fail(name.repository, " has several models (", join(models),
         "). Name one, as in hf:", name.repository, "/", models.front());
  }
  return models.front();
}

std::vector<std::string> companionsOf(const fs::path& model) {
  std::vector<std::string> files{"config.json",
                                 "preprocessor_config.json",
                                 model.string() + "_data",
                                 model.string() + ".data",
                                 model.string() + ".modelinfo",
                                 model.parent_path() / "metadata.yaml"};
  for (const char* extension : {".json", ".modelinfo"})
    files.push_back(fs::path(model).replace_extension(extension));
  if (model.extension() == ".xml") files.push_back(fs::path(model).replace_extension(".bin"));
  return files;
}

}  // namespace

fs::path fetchFromHub(std::string_view text, const Notify& notify) {
  const HubName name(text);
  const fs::path folder = cacheFolder() / "models" / "hub" / name.repository;
  const fs::path pointer = folder / "names" / sha256Of(text).substr(0, 24);
  if (fs::path known = folder / readStart(pointer, 4096); fs::is_regular_file(known)) return known;

  const std::string endpoint = variable("HF_ENDPOINT", "https://huggingface.co");
  const std::string token = variable("HF_TOKEN", "");
  const PartialFile reply(pointer);
  download({concat(endpoint, "/api/models/", name.repository, "/revision/", name.revision,
                   "?blobs=true"),
            "", token},
           reply.path());
  const JsonValue json =
      JsonValue::parse(readTextFile(reply.path(), "hub's reply"), "the hub's reply");
  const std::string commit = json["sha"].string();
  if (!isPlainPath(commit)) json["sha"].refuse("a commit");
  Listing files;
  for (const JsonValue& file : json["siblings"].items()) {
    const JsonValue digest = file["lfs"]["sha256"];
    if (isPlainPath(file["rfilename"].string()))
      files[file["rfilename"].string()] = digest ? digest.string() : "";
  }

  const std::string model = chooseModel(files, name);
  notify(concat("downloading ", model, " from ", name.repository, " at ", commit));
  std::vector<std::string> wanted = companionsOf(model);
  wanted.push_back(model);
  for (const std::string& file : wanted) {
    if (!files.contains(file) || fs::exists(folder / commit / file)) continue;
    download({concat(endpoint, "/", name.repository, "/resolve/", commit, "/", file), files[file],
              token},
             folder / commit / file);
  }
  writeWholeFile(pointer, commit + "/" + model);
  return folder / commit / model;
}

}  // namespace vidette

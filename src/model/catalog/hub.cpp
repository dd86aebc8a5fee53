#include "model/catalog/hub.hpp"

#include <glib.h>

#include <algorithm>
#include <map>

#include "model/catalog/download.hpp"
#include "model/model_file.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/json_value.hpp"
#include "util/owned.hpp"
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
    std::size_t end = path.find('/', path.find('/') + 1);
    // A pull request or a conversion, as in @refs/pr/1.
    const bool isRef = path.substr(0, end).ends_with("@refs") && end != std::string_view::npos;
    for (int part = 0; isRef && part < 2 && end != std::string_view::npos; ++part)
      end = path.find('/', end + 1);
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
  std::vector<std::string> files{model.string() + ".modelinfo",
                                 model.parent_path() / "metadata.yaml"};
  for (const char* config : {"config.json", "preprocessor_config.json", "processor_config.json"})
    files.insert(files.end(), {config, model.parent_path() / config});
  for (const char* extension : {".json", ".modelinfo"})
    files.push_back(fs::path(model).replace_extension(extension));
  return files;
}

/// The variable, or else what `hf auth login` has stored.
std::string hubToken() {
  const std::string home =
      variable("HF_HOME", concat(g_get_user_cache_dir(), "/huggingface").c_str());
  const std::string stored = readStart(variable("HF_TOKEN_PATH", (home + "/token").c_str()), 4096);
  return std::string(trim(variable("HF_TOKEN", stored.c_str())));
}

bool hasItsWeights(const fs::path& model) {
  return std::ranges::all_of(weightFilesOf(model), [](const fs::path& weights) {
    return weights.extension() == ".pdiparams" || fs::exists(weights);
  });
}

}  // namespace

fs::path fetchFromHub(std::string_view text, const Notify& notify) {
  const HubName name(text);
  const fs::path folder = cacheFolder() / "models" / "hub" / name.repository;
  const fs::path pointer = folder / "names" / sha256Of(text).substr(0, 24);
  if (fs::path known = folder / readStart(pointer, 4096);
      fs::is_regular_file(known) && hasItsWeights(known))
    return known;

  const std::string endpoint = variable("HF_ENDPOINT", "https://huggingface.co");
  const std::string token = hubToken();
  const std::string advice = concat(
      ". The repository is private or gated, or does not exist. Accept its terms at ", endpoint,
      "/", name.repository,
      token.empty() ? ", and set HF_TOKEN or run 'hf auth login'." : " as the owner of the token.");
  const Owned<char, g_free> revision(g_uri_escape_string(name.revision.c_str(), nullptr, FALSE));
  const PartialFile reply(pointer);
  download({concat(endpoint, "/api/models/", name.repository, "/revision/", revision.get(),
                   "?blobs=true"),
            "", token, advice},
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
  const fs::path place = folder / commit;
  const auto fetch = [&](const std::string& file) {
    if (!files.contains(file) || fs::exists(place / file)) return;
    download({concat(endpoint, "/", name.repository, "/resolve/", commit, "/", file), files[file],
              token, advice},
             place / file);
  };
  std::ranges::for_each(companionsOf(model), fetch);
  fetch(model);
  for (const fs::path& weights : weightFilesOf(place / model))
    fetch(weights.lexically_normal().lexically_relative(place.lexically_normal()));
  writeWholeFile(pointer, commit + "/" + model);
  return folder / commit / model;
}

}  // namespace vidette

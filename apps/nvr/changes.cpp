#include "nvr/changes.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace vidette::nvr {
namespace {

constexpr std::size_t kMaxChangesBytes = 32 << 20;

}  // namespace

Changes::Changes(std::string path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) return;
  std::ifstream file(path_, std::ios::binary);
  if (!file) throw Error("cannot read " + path_ + ": " + std::strerror(errno));
  if (std::filesystem::file_size(path_) > kMaxChangesBytes)
    throw UsageError(path_ + " is larger than 32 MiB");
  Json json = parseObject({std::istreambuf_iterator<char>(file), {}}, path_);
  cameras_ = json["cameras"];
  if (json["version"] != 1 || !cameras_.is_object() ||
      !std::ranges::all_of(cameras_, &Json::is_object))
    throw UsageError(path_ + " is not a file of changes of version 1");
}

std::vector<NvrCamera> Changes::appliedTo(std::vector<NvrCamera> cameras, const Tell& tell) const {
  for (const auto& [id, entry] : cameras_.items()) {
    Json patch = entry;
    auto camera =
        std::ranges::find(cameras, id, [](const NvrCamera& own) { return own.source.id; });
    if (patch.erase("added") > 0) {
      if (camera != cameras.end()) camera = cameras.erase(camera);
      camera = cameras.insert(camera, {.source = {.id = id}});
    }
    if (camera == cameras.end()) continue;
    if (patch.contains("removed")) {
      tell({Notice::Kind::Note, "the camera '" + id + "' is left out, as " + path_ + " says"});
      cameras.erase(camera);
      continue;
    }
    try {
      applyPatch(patch, *camera);
    } catch (const UsageError& error) {
      throw UsageError(path_ + ", camera '" + id + "': " + error.what());
    }
  }
  return cameras;
}

void Changes::add(const std::string& id, const Json& settings) {
  Json cameras = cameras_;
  cameras[id] = settings;
  cameras[id]["added"] = true;
  save(std::move(cameras));
}

void Changes::change(const std::string& id, const Json& patch) {
  Json cameras = cameras_;
  cameras[id].update(patch);
  save(std::move(cameras));
}

void Changes::remove(const std::string& id, bool isInJob) {
  Json cameras = cameras_;
  cameras.erase(id);
  if (isInJob) cameras[id]["removed"] = true;
  save(std::move(cameras));
}

void Changes::save(Json cameras) {
  const std::string text = textOf({{"version", 1}, {"cameras", cameras}}, 2) + "\n";
  // It holds passwords, and this makes it its owner's alone.
  std::string partial = path_ + ".XXXXXX";
  const int file = mkstemp(partial.data());
  const bool saved = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text) &&
                     fsync(file) == 0 && rename(partial.c_str(), path_.c_str()) == 0;
  const std::string reason = std::strerror(errno);
  if (file >= 0) close(file);
  if (!saved) {
    unlink(partial.c_str());
    throw Error("cannot write " + path_ + ": " + reason + ". Nothing was changed.");
  }
  cameras_ = std::move(cameras);
}

}  // namespace vidette::nvr

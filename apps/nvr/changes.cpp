#include "nvr/changes.hpp"

#include <filesystem>

#include "nvr/json_members.hpp"
#include "nvr/private_file.hpp"

namespace vidette::nvr {
namespace {

const std::string& idOfCamera(const NvrCamera& camera) {
  return camera.source.id;
}

bool haveSameSetting(const std::string& key, const NvrCamera& one, const NvrCamera& other) {
  if (key == "location") return one.source.location == other.source.location;
  if (key == "substream") return one.substream == other.substream;
  return settingsOf(one)[key] == settingsOf(other)[key];
}

}  // namespace

Changes::Changes(std::string path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) return;
  Json json = parseObject(readPrivateFile(path_), path_);
  cameras_ = json["cameras"];
  if (json["version"] != 1 || !cameras_.is_object() ||
      !std::ranges::all_of(cameras_, &Json::is_object))
    throw UsageError(path_ + " is not a valid NVR changes file (version 1)");
}

std::vector<NvrCamera> Changes::appliedTo(std::vector<NvrCamera> file) const {
  for (const auto& [id, entry] : cameras_.items()) {
    Json patch = entry;
    auto camera = std::ranges::find(file, id, idOfCamera);
    if (patch.erase("added") > 0) {
      if (camera != file.end()) camera = file.erase(camera);
      camera = file.insert(camera, {.source = {.id = id}});
    }
    if (camera == file.end()) continue;
    if (patch.contains("removed")) {
      file.erase(camera);
      continue;
    }
    try {
      applyPatch(patch, *camera);
    } catch (const UsageError& error) {
      throw UsageError(path_ + ", camera '" + id + "': " + error.what());
    }
  }
  return file;
}

const NvrCamera* Changes::originalOf(const std::string& id,
                                     const std::vector<NvrCamera>& file) const {
  const auto camera = std::ranges::find(file, id, idOfCamera);
  const bool added = cameras_.contains(id) && cameras_[id].contains("added");
  return camera != file.end() && !added ? &*camera : nullptr;
}

Json Changes::overridesOf(const std::string& id, const std::vector<NvrCamera>& file) const {
  const NvrCamera* original = originalOf(id, file);
  if (original == nullptr) return nullptr;
  Json overrides = Json::object();
  if (!cameras_.contains(id)) return overrides;
  Json settings = settingsOf(*original);
  for (const auto& [key, value] : cameras_[id].items()) {
    if (key != "id") overrides[key] = settings[key];
  }
  return overrides;
}

std::vector<Changes::Oddity> Changes::odditiesIn(const std::vector<NvrCamera>& file) const {
  std::vector<Oddity> oddities;
  for (const auto& [id, entry] : cameras_.items()) {
    const bool inFile = std::ranges::count(file, id, idOfCamera) > 0;
    const std::string camera = "the camera '" + id + "'";
    if (inFile && entry.contains("removed")) {
      oddities.push_back({id, "removed", camera + " is left out, as " + path_ + " says"});
    } else if (inFile && entry.contains("added")) {
      oddities.push_back(
          {id, "replaced",
           camera + " in the job file is overridden by one with the same id in " + path_});
    } else if (!inFile && !entry.contains("added")) {
      oddities.push_back(
          {id, "unmatched", path_ + " changes " + camera + ", which the job file does not have"});
    }
  }
  return oddities;
}

void Changes::add(const std::string& id, const Json& settings) {
  cameras_[id] = settings;
  cameras_[id]["added"] = true;
}

void Changes::change(const NvrCamera& camera, const Json& patch,
                     const std::vector<NvrCamera>& file) {
  const std::string& id = camera.source.id;
  const NvrCamera* original = originalOf(id, file);
  Json entry = cameras_.value(id, Json::object());
  for (const auto& [key, value] : patch.items()) {
    NvrCamera changed = camera;
    const bool resets =
        value.is_null() && (key == "substream" || settingsOf(camera).contains(key) ||
                            (key == "location" && original != nullptr));
    if (!resets) applyPatch({{key, value}}, changed);
    if (changed.source.id != id)
      throw UsageError("a camera's id cannot change, since its recordings are stored under it");
    if (resets || (original != nullptr && haveSameSetting(key, changed, *original))) {
      entry.erase(key);
    } else {
      entry[key] = value;
    }
  }
  cameras_[id] = entry;
  if (entry.empty()) cameras_.erase(id);
}

void Changes::remove(const std::string& id, const std::vector<NvrCamera>& file) {
  cameras_.erase(id);
  if (std::ranges::count(file, id, idOfCamera) > 0) cameras_[id]["removed"] = true;
}

void Changes::forget(const std::string& id) {
  if (cameras_.erase(id) == 0) throw Missing("no change to the camera '" + id + "' is stored");
}

void Changes::save() const {
  try {
    writePrivateFile(path_, textOf({{"version", 1}, {"cameras", cameras_}}, 2) + "\n");
  } catch (const Error& error) {
    throw Error(std::string(error.what()) + ". Nothing was changed.");
  }
}

}  // namespace vidette::nvr

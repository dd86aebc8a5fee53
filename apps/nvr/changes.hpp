#pragma once

#include "nvr/camera_json.hpp"

namespace vidette::nvr {

/// What was changed through the API. It is laid over the job file, which stays as it was written.
class Changes {
 public:
  explicit Changes(std::string path);

  std::vector<NvrCamera> appliedTo(std::vector<NvrCamera> cameras, const Tell& tell) const;

  // Each has reached the disk when it returns, and changes nothing if it throws.
  void add(const std::string& id, const Json& settings);
  void change(const std::string& id, const Json& patch);
  void remove(const std::string& id, bool isInJob);

 private:
  void save(Json cameras);

  std::string path_;
  Json cameras_ = Json::object();  ///< By id: a patch, which may have "added" or "removed".
};

}  // namespace vidette::nvr

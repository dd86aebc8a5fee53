#pragma once

#include "nvr/camera_json.hpp"

namespace vidette::nvr {

/// What was changed through the API. It is laid over the job file, which stays as it was written.
/// `file` is always the job file's cameras.
class Changes {
 public:
  /// A stored change that a list of the cameras would not show.
  struct Oddity {
    std::string id{};
    std::string kind{};  ///< removed, replaced or unmatched.
    std::string text{};

    bool operator==(const Oddity&) const = default;
  };

  /// Reads the file, if it is there.
  explicit Changes(std::string path);

  std::vector<NvrCamera> appliedTo(std::vector<NvrCamera> file) const;
  /// By key, the job file's values that a change hides. Null for an address, and in place of all
  /// for a camera that was added here.
  Json overridesOf(const std::string& id, const std::vector<NvrCamera>& file) const;
  std::vector<Oddity> odditiesIn(const std::vector<NvrCamera>& file) const;

  // These throw UsageError, and last only once they are saved.
  void add(const std::string& id, const Json& settings);
  /// A value that is null, or is the job file's, leaves that setting to the job file again.
  void change(const NvrCamera& camera, const Json& patch, const std::vector<NvrCamera>& file);
  void remove(const std::string& id, const std::vector<NvrCamera>& file);
  void forget(const std::string& id);

  /// It has reached the disk when this returns.
  void save() const;

 private:
  const NvrCamera* originalOf(const std::string& id, const std::vector<NvrCamera>& file) const;

  std::string path_;
  Json cameras_ = Json::object();  ///< By id: a patch, which may have "added" or "removed".
};

}  // namespace vidette::nvr

#include "job/overwrite_guard.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "job/options.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// Empty for a device, such as /dev/null, which any number of outputs may share.
std::string identityOf(const std::string& path) {
  if (path == "-") return path;
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) {
    return S_ISCHR(status.st_mode) ? "" : concat(status.st_dev, ":", status.st_ino);
  }
  std::error_code unreachable;
  const auto absolute = std::filesystem::absolute(path);
  const auto resolved = std::filesystem::weakly_canonical(absolute, unreachable);
  // "new/../input.mp4" exists once "new" is created.
  if (!unreachable && resolved != absolute && std::filesystem::exists(resolved, unreachable)) {
    return identityOf(resolved);
  }
  return unreachable ? absolute : resolved;
}

}  // namespace

void OverwriteGuard::addInput(const std::string& path) {
  if (!path.empty() && path != "-") uses_.emplace(identityOf(path), "the input " + path);
}

void OverwriteGuard::addInputs(const Stage& stage) {
  for (const Option<Stage>& option : kStageOptions) {
    if (option.form == Form::Path || option.form == Form::Model)
      addInput(stage.*std::get<std::string Stage::*>(option.member));
  }
}

void OverwriteGuard::addOutput(const std::string& path) {
  const std::string identity = path.empty() ? "" : identityOf(path);
  if (identity.empty()) return;
  const auto [use, fresh] = uses_.emplace(identity, "another output");
  if (fresh) return;
  if (path == "-") fail<UsageError>("only one output can go to standard output");
  fail<UsageError>("the output ", path, " would overwrite ", use->second, ". Choose another name.");
}

}  // namespace vidette

#include "job/overwrite_guard.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "job/options.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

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

/// The names of snapshots are not known ahead, only how they start.
void refuseOverwritingBySnapshots(const std::vector<Input>& inputs) {
  std::error_code unreachable;
  std::set<std::string> starts;
  for (const Input& input : inputs) {
    if (!input.snapshotStart.empty())
      starts.insert(std::filesystem::weakly_canonical(
          std::filesystem::absolute(input.snapshotStart), unreachable));
  }
  for (const Input& input : inputs) {
    const std::string path =
        starts.empty() ? "" : std::filesystem::weakly_canonical(input.path, unreachable);
    if (path.ends_with(".jpg") && starts.contains(path.substr(0, path.rfind('_') + 1)))
      fail<UsageError>("a snapshot could overwrite the input ", input.path,
                       ". Choose another folder.");
  }
}

/// Nor is the count of a contact sheet's pages, which are named like sheet-2.jpg.
void refuseOverwritingByPages(const std::string& sheet, const std::vector<Input>& inputs) {
  namespace fs = std::filesystem;
  const std::string start = fs::path(sheet).stem().string() + "-";
  for (const Input& input : inputs) {
    for (const fs::path path : {input.path, input.annotated}) {
      const std::string stem = path.stem();
      if (stem.starts_with(start) && parseNumber(stem.substr(start.size())) &&
          identityOf(path) == identityOf(fs::path(sheet).replace_filename(
                                  stem + fs::path(sheet).extension().string())))
        fail<UsageError>("a page of the contact sheet could overwrite ", path.string(),
                         ". Choose another name.");
    }
  }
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

void refuseOverwriting(const Job& job, const std::vector<Input>& inputs) {
  OverwriteGuard guard;
  std::set<const SourceSettings*> allSettings;
  std::set<std::pair<std::size_t, std::string>> tables;  // Sources may share one of a kind.
  std::set<std::string> sheets;
  std::set<std::string> reports;
  for (const Input& input : inputs) {
    if (!input.live()) guard.addInput(input.path);
    if (!allSettings.insert(input.settings.get()).second) continue;
    for (const Stage& stage : input.settings->stages) guard.addInputs(stage);
    guard.addInput(input.settings->source.video);
    reports.insert(input.settings->outputs.report);
    if (const std::string& sheet = input.settings->outputs.contactSheet; !sheet.empty())
      sheets.insert(sheet);
    const std::vector<std::string> paths = input.settings->tables();
    for (std::size_t kind = 0; kind < paths.size(); ++kind) tables.emplace(kind, paths[kind]);
  }
  for (const auto& [kind, path] : tables) guard.addOutput(path);
  for (const Input& input : inputs) {
    guard.addOutput(input.annotated);
    guard.addOutput(input.mot);
    guard.addOutput(input.heatmap);
  }
  for (const std::string& report : reports) guard.addOutput(report);
  for (const std::string& sheet : sheets) {
    guard.addOutput(sheet);
    refuseOverwritingByPages(sheet, inputs);
  }
  guard.addOutput(job.telemetry);
  refuseOverwritingBySnapshots(inputs);
}

}  // namespace vidette

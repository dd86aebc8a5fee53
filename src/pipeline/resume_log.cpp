#include "pipeline/resume_log.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "model/executor.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/text.hpp"
#include "vidette/tools.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

/// Changes when a file, or anything in a folder, does.
std::string stampOf(const std::string& path) {
  std::error_code absent;
  std::string stamp = concat(path, " ", fs::file_size(path, absent), " ",
                             fs::last_write_time(path, absent).time_since_epoch().count(), "\n");
  for (const fs::path& file : fs::directory_iterator(path, absent)) stamp += stampOf(file);
  return stamp;
}

std::string entryFor(const Input& input, SharedTables::Checksum rows) {
  return sha256Of(concat(input.id, "\n", stampOf(input.path), stampOf(input.annotated),
                         stampOf(input.mot), input.snapshotStart, " ", rows));
}

}  // namespace

bool ResumeLog::suits(const std::vector<Input>& inputs) {
  const auto staysInFiles = [](const Input& input) {
    std::vector<std::string> paths = input.settings->tables();
    paths.insert(paths.end(), {input.annotated, input.mot});
    std::erase(paths, "");
    std::error_code absent;
    return !paths.empty() && !input.settings->outputs.show && !input.live() &&
           input.pushUrl.empty() && input.servedPath.empty() &&
           input.settings->outputs.publish.empty() &&
           std::ranges::none_of(paths, [&](const std::string& path) {
             return path == "-" || fs::is_other(path, absent);
           });
  };
  return std::ranges::any_of(inputs, &Input::inFolder) && std::ranges::all_of(inputs, staysInFiles);
}

ResumeLog::ResumeLog(const Job& job, const std::vector<LoadedStage>& stages) {
  Job settings = job;
  settings.resume = true;
  for (Source& source : settings.sources) source.location.clear();  // Entries name their files.
  std::string text = version() + fs::current_path().string() + toJson(settings);
  for (const LoadedStage& loaded : stages) {
    const Model& model = loaded.executor->model();
    text += stampOf(model.file) + stampOf(fs::path(model.file).replace_extension(".json")) +
            join(model.info.decoding.labels.names);
    for (const auto file : {&Stage::modelInfo, &Stage::labels, &Stage::settings, &Stage::gallery})
      text += stampOf(loaded.stage.*file);
  }
  path_ = cacheFolder() / "runs" / sha256Of(text);
}

std::vector<std::string> ResumeLog::removeFinished(std::vector<Input>& inputs,
                                                   const SharedTables& tables) const {
  std::set<std::string> entries;
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) entries.insert(line);
  std::vector<std::string> finished;
  if (entries.empty()) return finished;
  std::map<std::string, SharedTables::Checksum> sums = tables.earlierChecksums();
  std::erase_if(inputs, [&](const Input& input) {
    // Single snapshots are not checked.
    const std::string& snapshots = input.settings->outputs.snapshots;
    std::error_code absent;
    const bool done = input.inFolder && (snapshots.empty() || fs::exists(snapshots, absent)) &&
                      entries.contains(entryFor(input, sums[input.id]));
    if (done) finished.push_back(input.id);
    return done;
  });
  return finished;
}

void ResumeLog::noteFinished(const Input& input, SharedTables::Checksum rows) const {
  // Without a cache to write to, a job still runs. It just cannot resume.
  std::error_code unwritable;
  fs::create_directories(path_.parent_path(), unwritable);
  std::ofstream(path_, std::ios::app) << entryFor(input, rows) + "\n";
}

}  // namespace vidette

#include "pipeline/resume_log.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "outputs/earlier_rows.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/file_stamps.hpp"
#include "util/installation.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

std::string entryFor(const Input& input, const std::string& fingerprint, std::uint64_t rows,
                     bool hidNothing) {
  const std::string hidden = input.settings->hides() ? concat(" hid ", !hidNothing) : "";
  return sha256Of(concat(fingerprint, stampOf(input.annotated), stampOf(input.mot),
                         stampOf(input.heatmap), rows, hidden));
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
           input.settings->destinations().empty() && !input.settings->hasJobWideOutput() &&
           std::ranges::none_of(paths, [&](const std::string& path) {
             return path == "-" || fs::is_other(path, absent);
           });
  };
  return std::ranges::any_of(inputs, &Input::inFolder) && std::ranges::all_of(inputs, staysInFiles);
}

ResumeLog::ResumeLog(const Job& job) {
  Job named = job;
  named.resume = true;
  for (Source& source : named.sources) source.location.clear();  // Entries name their files.
  path_ = cacheFolder() / "runs" / sha256Of(fs::current_path().string() + toJson(named));
}

std::vector<std::string> ResumeLog::skipFinished(std::vector<Input>& inputs,
                                                 const Fingerprint& fingerprint,
                                                 const std::vector<TableFile*>& tables) const {
  std::set<std::string> entries;
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) entries.insert(line);
  if (entries.empty()) return {};

  std::vector<std::string> ids(inputs.size());
  std::ranges::transform(inputs, ids.begin(), &Input::id);
  std::map<std::string, std::uint64_t> sums;
  for (const TableFile* table : tables)
    forEachEarlierRow(*table, ids,
                      [&](const auto& id, const auto& row) { sums[id] += checksumOf(row); });

  std::vector<std::string> finished;
  std::vector<std::string> nothingHidden;
  std::erase_if(inputs, [&](const Input& input) {
    // Single snapshots are not checked.
    const std::string& snapshots = input.settings->outputs.snapshots;
    std::error_code absent;
    if (!input.inFolder || (!snapshots.empty() && !fs::exists(snapshots, absent))) return false;
    const std::string now = fingerprint(input);
    const bool hidNothing =
        input.settings->hides() && entries.contains(entryFor(input, now, sums[input.id], true));
    const bool done = hidNothing || entries.contains(entryFor(input, now, sums[input.id], false));
    if (done) finished.push_back(input.id);
    if (hidNothing) nothingHidden.push_back(input.id);
    return done;
  });
  if (finished.empty()) return {};
  for (TableFile* table : tables) {
    table->startWith([&](OutputFile& anew) {
      forEachEarlierRow(*table, finished,
                        [&](const auto& /*id*/, const auto& row) { anew.write(row); });
    });
  }
  return nothingHidden;
}

void ResumeLog::noteFinished(const Input& input, const std::string& fingerprint, std::uint64_t rows,
                             bool hidNothing) const {
  // Without a cache to write to, a job still runs. It just cannot resume.
  std::error_code unwritable;
  fs::create_directories(path_.parent_path(), unwritable);
  std::ofstream(path_, std::ios::app) << entryFor(input, fingerprint, rows, hidNothing) + "\n";
}

}  // namespace vidette

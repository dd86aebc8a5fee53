#pragma once

#include <filesystem>

#include "outputs/shared_tables.hpp"
#include "pipeline/stages.hpp"

namespace vidette {

/// Notes in the cache which files of its folders a job has finished, so that it can go on later.
class ResumeLog {
 public:
  /// A job can resume if it has a folder, and all of its results go into plain files.
  static bool suits(const std::vector<Input>& inputs);

  /// Its file is named by the models, by all that the job says, and by where it runs.
  ResumeLog(const Job& job, const std::vector<LoadedStage>& stages);

  /// Takes out the inputs that are unchanged and whose outputs are as they were left. Gives their
  /// ids.
  std::vector<std::string> removeFinished(std::vector<Input>& inputs,
                                          const SharedTables& tables) const;
  void noteFinished(const Input& input, SharedTables::Checksum rows) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vidette

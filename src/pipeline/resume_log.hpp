#pragma once

#include <filesystem>

#include "job/inputs.hpp"
#include "outputs/table_file.hpp"

namespace vidette {

/// Notes in the cache which files of its folders a job has finished, so that it can go on later.
class ResumeLog {
 public:
  using Fingerprint = std::function<std::string(const Input&)>;

  /// A job can resume if it has a folder, and all of its results go into plain files.
  static bool suits(const std::vector<Input>& inputs);

  /// Its file is named by what the job says, and by where it runs.
  explicit ResumeLog(const Job& job);

  /// Takes out the inputs that are unchanged and whose outputs are as they were left, and starts
  /// the tables with their rows. Gives the ids of those among them in which nothing was hidden.
  std::vector<std::string> skipFinished(std::vector<Input>& inputs, const Fingerprint& fingerprint,
                                        const std::vector<TableFile*>& tables) const;
  /// `fingerprint` is from before the input was opened. `rows` is the checksum of its rows.
  void noteFinished(const Input& input, const std::string& fingerprint, std::uint64_t rows,
                    bool hidNothing) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vidette

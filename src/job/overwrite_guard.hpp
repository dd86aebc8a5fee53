#pragma once

#include <map>
#include <string>

#include "job/inputs.hpp"

namespace vidette {

/// Refuses an output that is an input or another output, by whatever path or link it is reached.
class OverwriteGuard {
 public:
  /// Add every input before the first output.
  void addInput(const std::string& path);
  void addInputs(const Stage& stage);
  /// Throws UsageError. An empty path is no output, and "-" is standard output.
  void addOutput(const std::string& path);

 private:
  std::map<std::string, std::string> uses_;  ///< From a file's identity to what it is.
};

/// The same for all of a job.
void refuseOverwriting(const Job& job, const std::vector<Input>& inputs);

}  // namespace vidette

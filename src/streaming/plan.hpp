#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "streaming/recipe.hpp"

namespace vidette {

/// One file to analyse, and the outputs that are its alone.
struct Input {
  std::string path{};
  std::string id{};
  std::uintmax_t bytes = 0;
  bool still = false;
  bool sound = false;  ///< By its name, it has no video.
  bool inFolder = false;
  std::string annotated{};
  std::string mot{};
  std::string problem{};        ///< Why it cannot be run, if that is known already.
  std::string snapshotStart{};  ///< Of the paths of its snapshots.
  std::shared_ptr<const Recipe> recipe{};
};

/// Checks a job, expands its folders and names each input's outputs. It writes nothing.
/// Throws UsageError for a job that cannot be right.
std::vector<Input> planInputs(const Job& job);

}  // namespace vidette

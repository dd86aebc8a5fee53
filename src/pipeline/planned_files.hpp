#pragma once

#include <map>

#include "job/inputs.hpp"
#include "pipeline/stages.hpp"

// What is checked and said of a job's files before the first is opened.

namespace vidette {

using StagesBySource = std::map<std::shared_ptr<const SourceSettings>, Stages>;

/// False for a file of a folder that its models have no use for.
bool isUsable(const Input& input, const Stages& stages);
/// Drops those, with a note. Throws if that leaves none of the job's `inputs`.
void keepUsable(std::vector<Input>& files, std::size_t inputs, const StagesBySource& stages,
                const Notify& notify);
void noteUntracked(const std::vector<Input>& files, const Notify& notify);
/// Throws if it is missing, or if its own outputs cannot be written.
void requireRunnable(const Input& file, const Notify& notify);

}  // namespace vidette

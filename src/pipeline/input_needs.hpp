#pragma once

#include "job/inputs.hpp"

// What running inputs take of the limits that a process has. The numbers were measured.

namespace vidette {

/// 0 for a file, since only a few are open at once.
std::size_t descriptorsFor(const Input& input);

/// Throws UsageError if the live ones would not get their file descriptors.
void requireDescriptorsFor(const std::vector<Input>& inputs);
/// Throws if the live ones, and that many files at once, would not get their threads.
void requireThreadsFor(const std::vector<Input>& inputs, std::size_t filesAtOnce);

}  // namespace vidette

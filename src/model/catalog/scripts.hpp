#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vidette {

/// Runs a script of share/vidette/export with python3. Its messages go to standard error,
/// unless it is `quiet`.
/// Returns its standard output. Throws if it fails.
std::string runExportScript(const std::string& script, const std::vector<std::string>& arguments,
                            bool quiet = false);

}  // namespace vidette

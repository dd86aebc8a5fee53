#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vidette {

/// Runs a script of share/vidette/export with python3. Its messages go to standard error,
/// unless it is `quiet`.
/// Returns its standard output. Throws if it fails.
std::string runExportScript(const std::string& script, std::vector<std::string> arguments,
                            bool quiet = false);

/// Runs pip install into a folder. Throws if it fails.
void installPackages(std::vector<std::string> arguments, const std::filesystem::path& folder);

}  // namespace vidette

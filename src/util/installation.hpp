#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vidette {

/// A symbol of the optional library libvidette-`part`.so, which stays loaded. Throws if it, or a
/// library that it needs, is missing.
void* symbolOfPart(const std::string& part, const char* symbol);

/// Where the backends and other optional parts are. Found from the library's own place, so an
/// installation can be moved.
std::filesystem::path backendFolder();
/// Where modules are looked for: VIDETTE_MODULE_PATH, then the installation's own folder.
std::vector<std::filesystem::path> moduleFolders();
/// Where the catalog, the export scripts and the sample clip are.
std::filesystem::path dataFolder();
/// Where the programs are that an installation brings along, such as the wheel's mediamtx.
std::filesystem::path helperFolder();
/// The user's cache: VIDETTE_CACHE, else "vidette" in the XDG cache folder.
std::filesystem::path cacheFolder();
/// Where `vidette devices add` puts each maker's packages, in a folder of its own.
std::filesystem::path devicesFolder();

}  // namespace vidette

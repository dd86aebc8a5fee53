#include "util/installation.hpp"

#include <dlfcn.h>
#include <glib.h>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::filesystem::path installPrefix() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&dataFolder), &library);
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(library.dli_fname).parent_path() / VIDETTE_PREFIX_FROM_LIBDIR);
}

// Read at load time: the loader's path may be relative, and the process may change its directory.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::filesystem::path kPrefix = installPrefix();

}  // namespace

std::filesystem::path backendFolder() {
  return kPrefix / VIDETTE_LIBDIR / "vidette";
}

void* symbolOfPart(const std::string& part, const char* symbol) {
  const auto path = backendFolder() / concat("libvidette-", part, ".so");
  // Never closed: libraries leave threads and exit handlers behind.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (entry == nullptr)
    fail("the optional part '", part, "' is not installed or cannot be loaded: ", dlerror());
  return entry;
}

std::vector<std::filesystem::path> moduleFolders() {
  std::vector<std::filesystem::path> folders;
  const char* path = g_getenv("VIDETTE_MODULE_PATH");
  for (const std::string_view folder : split(path != nullptr ? path : "", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.push_back(backendFolder() / "modules");
  return folders;
}

std::filesystem::path dataFolder() {
  return kPrefix / "share" / "vidette";
}

std::filesystem::path helperFolder() {
  return kPrefix / "libexec" / "vidette";
}

std::filesystem::path cacheFolder() {
  const char* chosen = g_getenv("VIDETTE_CACHE");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return std::filesystem::path(g_get_user_cache_dir()) / "vidette";
}

std::filesystem::path devicesFolder() {
  return cacheFolder() / "devices";
}

}  // namespace vidette

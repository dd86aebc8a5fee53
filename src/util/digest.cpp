#include "util/digest.hpp"

#include <glib.h>

#include "util/fail.hpp"
#include "util/owned.hpp"
#include "vidette/scene.hpp"

namespace vidette {

std::string sha256Of(std::string_view bytes) {
  const auto* data = reinterpret_cast<const guchar*>(bytes.data());
  return Owned<char, g_free>(g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, bytes.size()))
      .get();
}

std::string eventIdOf(const Scene& scene, std::string_view facts) {
  constexpr std::size_t kDigits = 16;
  // A camera's generations start again with the process, and its time does not. A record has that
  // to the millisecond.
  return sha256Of(concat(scene.source, "\n", scene.generation, "\n", facts,
                         scene.utcNs ? concat("\n", (*scene.utcNs + 500'000) / 1'000'000) : ""))
      .substr(0, kDigits);
}

std::string keyOfFile(const std::filesystem::path& path, std::string_view more) {
  constexpr std::size_t kDigits = 24;
  std::error_code isFolder;
  return sha256Of(concat(canonical(path), file_size(path, isFolder), " ",
                         last_write_time(path).time_since_epoch().count(), " ", more))
      .substr(0, kDigits);
}

std::string sha256OfFile(const std::filesystem::path& path) {
  const Owned<GMappedFile, g_mapped_file_unref> file(
      g_mapped_file_new(path.c_str(), FALSE, nullptr));
  if (!file) fail("cannot read ", path.string());
  return sha256Of({g_mapped_file_get_contents(file.get()), g_mapped_file_get_length(file.get())});
}

}  // namespace vidette

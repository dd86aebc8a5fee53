#include "recording/mounts.hpp"

#include <mntent.h>

#include <algorithm>
#include <array>

#include "util/owned.hpp"

namespace vidette {

bool Mount::isRemote() const {
  constexpr std::array kRemote{"nfs",      "nfs4",   "cifs",       "smb3",           "ceph",
                               "afs",      "lustre", "fuse.sshfs", "fuse.glusterfs", "fuse.rclone",
                               "fuse.s3fs"};
  return std::ranges::find(kRemote, type) != kRemote.end();
}

Mount mountOf(const std::filesystem::path& path) {
  Mount found;
  const Owned<std::FILE, endmntent> table(setmntent("/proc/self/mounts", "re"));
  mntent entry{};
  std::array<char, 16384> text{};
  while (table && getmntent_r(table.get(), &entry, text.data(), text.size()) != nullptr) {
    const std::string point = entry.mnt_dir;
    const bool holds = point == "/" || (path.native() + "/").starts_with(point + "/");
    // An automounter's entry only stands in for what is not mounted.
    if (holds && point.size() >= found.point.size() && std::string_view(entry.mnt_type) != "autofs")
      found = {point, entry.mnt_type};
  }
  return found;
}

}  // namespace vidette

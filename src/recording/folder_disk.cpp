#include "recording/folder_disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <climits>
#include <nlohmann/json.hpp>
#include <sstream>

#include "recording/mounts.hpp"
#include "recording/segment_file.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "catalog.lock";
constexpr const char* kProtectionsName = "catalog.protected.json";
constexpr std::size_t kClockBytes = 96;

std::string numbersOf(const ArchiveClock::Reading& reading) {
  return concat(reading.archive, " ", reading.archiveNs, " ", reading.steadyNs, " ", reading.utcNs);
}

/// A damaged time could make all footage look old.
std::string checkOf(const ArchiveClock::Reading& reading) {
  return sha256Of(numbersOf(reading)).substr(0, 8);
}

void forEachIn(const fs::path& folder,
               const std::function<void(const fs::directory_entry&)>& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::end(entry); entry.increment(error))
    visit(*entry);
}

std::vector<ProtectedSpan> protectionsIn(const fs::path& path) {
  std::vector<ProtectedSpan> spans;
  try {
    const auto all = nlohmann::json::parse(readTextFile(path, "list of protected spans"));
    for (const nlohmann::json& one : all.at("spans"))
      spans.push_back(
          {one.at("id"), one.at("camera"), {one.at("start_ns"), one.at("end_ns")}, one.at("note")});
  } catch (const nlohmann::json::exception&) {
    fail(path.string(), " is damaged");
  }
  return spans;
}

}  // namespace

FolderDisk::FolderDisk(fs::path folder)
    : folder_(std::move(folder)),
      memo_(cacheFolder() / "mounts" /
            sha256Of((fs::absolute(folder_) / "").lexically_normal().native()).substr(0, 16)) {}

std::shared_ptr<const FolderDisk::Taken> FolderDisk::taken() const {
  const std::scoped_lock lock(mutex_);
  return taken_;
}

Disk::Whereabouts FolderDisk::locate() {
  const auto own = taken();
  if (own && own->lock.isInPlace()) return {Place::Held};
  if (const std::string point = readStart(memo_, PATH_MAX);
      !point.empty() && mountOf(point).point != point)
    return {Place::Unmounted,
            concat("the folder ", folder_.string(), " is unavailable, since nothing is mounted at ",
                   point, " (to record there anyway, delete ", memo_.string(), ")")};
  std::error_code absent;
  if (own && !own->lock.isDeleted() && !fs::exists(folder_ / kLockName, absent))
    return {Place::Moved, concat("the folder ", folder_.string(), " is unavailable")};
  return {Place::Free};
}

std::string FolderDisk::take() {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) failOnFile("create", folder_, error.value());
  auto made = std::make_shared<Taken>(OpenFile(folder_ / ".", O_RDONLY | O_DIRECTORY),
                                      OpenFile(folder_ / kLockName, O_RDWR | O_CREAT));
  std::unique_lock lock(mutex_);
  taken_.reset();  // It may be the same file, by another way.
  if (!made->lock.tryLock(OpenFile::Lock::Alone))
    fail("another program is recording into ", folder_.string());
  taken_ = std::move(made);
  lock.unlock();

  const Mount mount = mountOf(fs::canonical(folder_, error));
  rememberMount(mount.point == "/" ? "" : mount.point);
  if (!mount.isRemote()) return "";
  return concat(folder_.string(), " is on a network file system (", mount.type,
                "), where the catalog can be damaged, and no other machine may open it. Footage is "
                "safe there, but events are safer on a local disk.");
}

void FolderDisk::rememberMount(const std::string& point) const {
  if (readStart(memo_, PATH_MAX) == point) return;
  try {
    writeWholeFile(memo_, point);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): recording does without.
  }
}

std::optional<std::int64_t> FolderDisk::freeBytes() {
  const auto own = taken();
  struct statvfs facts{};
  // Some file systems in user space say 0 of everything.
  if (!own || fstatvfs(own->folder.descriptor(), &facts) != 0 || facts.f_blocks == 0)
    return std::nullopt;
  return std::min<std::uint64_t>(std::uint64_t{facts.f_bavail} * facts.f_frsize, INT64_MAX / 4);
}

void FolderDisk::list(const std::function<void(const std::string&)>& visit) {
  forEachIn(folder_, [&](const fs::directory_entry& camera) {
    forEachIn(camera, [&](const fs::directory_entry& day) {
      const std::string start = camera.path().filename() / day.path().filename() / "";
      forEachIn(day, [&](const fs::directory_entry& file) {
        if (file.path().native().ends_with("Z.mkv")) visit(start + file.path().filename().native());
      });
    });
  });
}

Disk::Sight FolderDisk::look(const std::string& name) {
  const auto own = taken();
  struct stat facts{};
  if (!own) return {};
  if (fstatat(own->folder.descriptor(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) == 0)
    return {.bytes = facts.st_size};
  return {.gone = errno == ENOENT || errno == ENOTDIR};
}

std::optional<SegmentFacts> FolderDisk::inspect(const std::string& name, bool mend) {
  return inspectSegment(folder_, name, mend);
}

bool FolderDisk::remove(const std::string& name, std::int64_t bytes) {
  const auto own = taken();
  if (!own || look(name).bytes != bytes) return false;
  const auto file = [&]() -> std::optional<OpenFile> {
    try {
      return OpenFile::toRead(folder_ / name);
    } catch (const Error&) {
      return std::nullopt;  // Its size says that it is ours, and nobody can be reading it.
    }
  }();
  if (file && !file->tryLock(OpenFile::Lock::Alone)) return false;
  const int folder = own->folder.descriptor();
  if (unlinkat(folder, name.c_str(), 0) != 0) failOnFile("delete", folder_ / name, errno);
  unlinkat(folder, fs::path(name).parent_path().c_str(), AT_REMOVEDIR);  // Only if it is empty.
  return true;
}

std::optional<ArchiveClock::Reading> FolderDisk::loadClock() {
  std::istringstream text(readStart(folder_ / kLockName, kClockBytes));
  text.imbue(std::locale::classic());
  ArchiveClock::Reading last;
  std::string check;
  text >> last.archive >> last.archiveNs >> last.steadyNs >> last.utcNs >> check;
  return text && check == checkOf(last) ? std::optional(last) : std::nullopt;
}

// In place and of one length, so that it needs no room on a full disk.
void FolderDisk::saveClock(const ArchiveClock::Reading& reading) {
  std::string text = numbersOf(reading) + " " + checkOf(reading);
  text.resize(kClockBytes - 1, ' ');
  try {
    if (const auto own = taken()) own->lock.write(0, text + "\n");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the segments tell the time too.
  }
}

std::vector<ProtectedSpan> FolderDisk::loadProtections() {
  return look(kProtectionsName).gone ? std::vector<ProtectedSpan>()
                                     : protectionsIn(folder_ / kProtectionsName);
}

std::vector<ProtectedSpan> FolderDisk::readProtections() const {
  const fs::path path = folder_ / kProtectionsName;
  return fs::exists(path) ? protectionsIn(path) : std::vector<ProtectedSpan>();
}

void FolderDisk::saveProtections(const std::vector<ProtectedSpan>& spans) {
  auto list = nlohmann::ordered_json::array();
  for (const ProtectedSpan& own : spans)
    list.push_back({{"id", own.id},
                    {"camera", own.camera},
                    {"start_ns", own.span.startNs},
                    {"end_ns", own.span.endNs},
                    {"note", own.note}});
  writeWholeFile(folder_ / kProtectionsName,
                 nlohmann::ordered_json{{"version", 1}, {"spans", list}}.dump(1) + "\n");
}

}  // namespace vidette

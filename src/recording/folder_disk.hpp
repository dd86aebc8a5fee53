#pragma once

#include <memory>
#include <mutex>

#include "recording/disk.hpp"
#include "util/open_file.hpp"

namespace vidette {

/// An archive in a folder. It is known by its lock file, which also holds its clock. Any thread
/// may use it.
class FolderDisk final : public Disk {
 public:
  explicit FolderDisk(std::filesystem::path folder);

  /// Without taking it.
  std::vector<ProtectedSpan> readProtections() const;

  Whereabouts locate() override;
  std::string take() override;
  std::optional<std::int64_t> freeBytes() override;
  void list(const std::function<void(const std::string&)>& visit) override;
  Sight look(const std::string& name) override;
  std::optional<SegmentFacts> inspect(const std::string& name, bool mend) override;
  bool remove(const std::string& name, std::int64_t bytes) override;
  std::optional<ArchiveClock::Reading> loadClock() override;
  void saveClock(const ArchiveClock::Reading& reading) override;
  std::vector<ProtectedSpan> loadProtections() override;
  void saveProtections(const std::vector<ProtectedSpan>& spans) override;

 private:
  /// What goes through these stays with the archive, wherever the folder's name leads meanwhile.
  struct Taken {
    OpenFile folder;
    OpenFile lock;
  };

  std::shared_ptr<const Taken> taken() const;
  void rememberMount(const std::string& point) const;

  const std::filesystem::path folder_;
  /// Names the mount point that the folder was last below. It cannot lie in the folder.
  const std::filesystem::path memo_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Taken> taken_;
};

}  // namespace vidette

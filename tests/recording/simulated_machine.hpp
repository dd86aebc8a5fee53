#pragma once

#include <map>

#include "recording/storage.hpp"

namespace vidette::test {

/// A disk, a catalog and clocks that fail in every way, and know the truth all along.
struct SimulatedMachine final : Disk, Ledger, Clocks {
  enum class Folder : std::uint8_t { There, Moved, Unmounted };

  struct File {
    SegmentFacts facts;
    std::int64_t trueStartNs = 0;
    std::int64_t trueEndNs = 0;
    bool open = true;
    bool event = false;
    bool unreadable = false;
    bool undeletable = false;
    bool beingRead = false;
    bool hidden = false;           ///< Moved away by hand, to come back.
    std::int64_t troubledNs = -1;  ///< When one of those four last held.
  };

  std::int64_t trueNs = 0;
  std::int64_t bootNs = 0;
  std::int64_t utcOfZeroNs = 0;

  Folder folder = Folder::There;
  bool taken = false;  ///< False after it was mounted anew.
  std::map<std::string, File> files;
  std::int64_t capacity = 0;
  std::int64_t othersBytes = 0;
  bool spaceUnreadable = false;
  bool spaceLags = false;
  std::int64_t unshownBytes = 0;  ///< Of files that were deleted a moment ago.
  std::optional<ArchiveClock::Reading> clockFile;
  std::vector<ProtectedSpan> protections;
  bool protectionsUnreadable = false;

  bool catalogDown = false;
  std::uint64_t catalogVersion = 0;
  std::map<std::size_t, KeptSegment> rows;

  std::function<void(const File&)> onRemove;

  void pass(std::int64_t stepNs) {
    trueNs += stepNs;
    if (stepNs > 2 * kSecondNs) unshownBytes = 0;
    for (auto& [name, file] : files) {
      if (file.unreadable || file.undeletable || file.beingRead || file.hidden)
        file.troubledNs = trueNs;
    }
  }

  bool isHeld() const { return folder == Folder::There && taken; }

  std::int64_t footageBytes() const {
    std::int64_t bytes = 0;
    for (const auto& [name, file] : files) bytes += file.facts.bytes;
    return bytes;
  }

  std::int64_t trueFreeBytes() const { return capacity - othersBytes - footageBytes(); }

  std::int64_t utcNs() const override { return utcOfZeroNs + trueNs; }
  std::int64_t steadyNs() const override { return trueNs - bootNs; }

  Whereabouts locate() override {
    if (folder == Folder::There) return {taken ? Place::Held : Place::Free};
    return {folder == Folder::Moved ? Place::Moved : Place::Unmounted, "it is away"};
  }

  std::string take() override {
    if (folder != Folder::There) throw Error("it is away");
    taken = true;
    unshownBytes = 0;
    return "";
  }

  std::optional<std::int64_t> freeBytes() override {
    if (spaceUnreadable || !isHeld()) return std::nullopt;
    return std::max<std::int64_t>(trueFreeBytes() - unshownBytes, 0);
  }

  void list(const std::function<void(const std::string&)>& visit) override {
    for (const auto& [name, file] : files) {
      if (isHeld() && !file.hidden) visit(name);
    }
  }

  Sight look(const std::string& name) override {
    if (!isHeld()) return {};
    const auto file = files.find(name);
    if (file == files.end() || file->second.hidden) return {.gone = true};
    return {.bytes = file->second.facts.bytes};
  }

  std::optional<SegmentFacts> inspect(const std::string& name, bool /*mend*/) override {
    if (!look(name).bytes) return std::nullopt;
    if (files[name].unreadable) throw Error("permission denied");
    return files[name].facts;
  }

  bool remove(const std::string& name, std::int64_t bytes) override {
    if (look(name).bytes != bytes || files[name].beingRead) return false;
    if (files[name].undeletable) throw Error("permission denied");
    onRemove(files[name]);
    if (spaceLags) unshownBytes += bytes;
    files.erase(name);
    return true;
  }

  std::optional<ArchiveClock::Reading> loadClock() override { return clockFile; }
  void saveClock(const ArchiveClock::Reading& reading) override { clockFile = reading; }

  std::vector<ProtectedSpan> loadProtections() override {
    if (protectionsUnreadable) throw Error("the list is damaged");
    return protections;
  }

  void saveProtections(const std::vector<ProtectedSpan>& spans) override { protections = spans; }

  std::uint64_t connect() override {
    if (catalogDown) throw Error("the catalog is down");
    return catalogVersion;
  }

  void disconnect() override {}

  std::vector<KeptSegment> load() override {
    connect();
    std::vector<KeptSegment> all;
    for (const auto& [key, row] : rows) all.push_back(row);
    return all;
  }

  void apply(const std::vector<Change>& changes) override {
    connect();
    for (const auto& [segment, kind] : changes) {
      rows.erase(segment.key);
      if (kind == Change::Kind::Put) (rows[segment.key] = segment).stuckUntilNs = INT64_MIN;
    }
  }

  bool hasEvents(const SegmentFacts& segment) override {
    connect();
    const auto file = files.find(segment.name());
    return file != files.end() && file->second.event;
  }

  std::int64_t sweep(const Horizon& /*horizon*/) override { return 0; }
};

}  // namespace vidette::test

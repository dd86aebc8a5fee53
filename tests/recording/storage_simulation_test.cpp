// Drives Storage through random histories of faults, and judges each deletion by the truth.
// VIDETTE_HISTORIES sets how many, and VIDETTE_FIRST_HISTORY the first seed.

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>

#include "recording/simulated_machine.hpp"
#include "util/fail.hpp"

namespace vidette::test {
namespace {

class History {
 public:
  explicit History(unsigned seed) : random_(seed) {
    machine_.capacity = oneOf({24, 40, 1000}) * kMb;
    machine_.spaceLags = chance(4);
    machine_.utcOfZeroNs = kTodayNs;
    machine_.onRemove = std::bind_front(&History::judge, this);
    chooseSettings();
  }

  /// The first thing that went wrong, if any.
  std::string run() {
    start();
    for (int i = 0; i < 30 && fault_.empty(); ++i) {
      while (chance(2)) misbehave();
      step(oneOf({1, 2, 4, 9}) * kSecondNs);
    }
    heal();
    return fault_;
  }

  int deletions() const { return deletions_; }

 private:
  using File = SimulatedMachine::File;
  using Folder = SimulatedMachine::Folder;

  struct Writing {
    std::string camera;
    std::string name{};  ///< Empty between segments.
    std::size_t key = 0;
    std::int64_t wroteNs = -1;
  };

  static constexpr std::int64_t kMb = 1'000'000;
  static constexpr std::int64_t kYearNs = 365 * 86400 * kSecondNs;
  static constexpr std::int64_t kTodayNs = 56 * kYearNs;

  bool chance(unsigned oneIn) { return random_() % oneIn == 0; }

  std::int64_t oneOf(std::initializer_list<std::int64_t> values) {
    return values.begin()[random_() % values.size()];
  }

  void require(bool holds, const char* what) {
    if (holds || !fault_.empty()) return;
    for (const auto& [seconds, event] : story_) fault_ += concat(seconds, " s: ", event, "\n");
    fault_ += concat(machine_.trueNs / kSecondNs, " s: ", what);
  }

  void chooseSettings() {
    const auto retention = static_cast<double>(oneOf({0, 20, 60}));
    options_ = {.folder = "recordings",
                .retentionSeconds = retention,
                .quotaBytes = static_cast<std::uint64_t>(oneOf({0, 9, 20}) * kMb),
                .reserveBytes = static_cast<std::uint64_t>(oneOf({3, 10}) * kMb),
                .eventRetentionSeconds = chance(2) ? 2 * retention : 0};
  }

  /// As after a kill.
  void start() {
    for (Writing& writing : writings_) writing.name.clear();
    for (auto& [name, file] : machine_.files) file.open = false;
    machine_.taken = false;
    if (machine_.folder == Folder::Moved) machine_.folder = Folder::Unmounted;
    const std::int64_t bytes = machine_.footageBytes();
    const bool roomy = machine_.trueFreeBytes() >= kLeastReserve;
    const int before = deletions_;
    try {
      storage_.reset();
      storage_ = std::make_unique<Storage>(options_, machine_, machine_, machine_);
      storage_->tend();
    } catch (const Error&) {
      return require(false, "it did not start");
    }
    // The line is at a fifth, but larger files may have to stand in for those that cannot go.
    require(!roomy || deletions_ - before < 4 || bytes - machine_.footageBytes() <= bytes / 2,
            "much was deleted without warning");
  }

  File* anyFile() {
    if (machine_.files.empty()) return nullptr;
    const auto place = static_cast<long>(random_() % machine_.files.size());
    File& file = std::next(machine_.files.begin(), place)->second;
    return file.open ? nullptr : &file;
  }

  void troubleFile(bool File::* trouble) {
    File* file = anyFile();
    // Such a file would not be known to have come after those that go on from a lost clock.
    if (file == nullptr || (trouble != &File::beingRead && !machine_.clockFile)) return;
    file->*trouble = !(file->*trouble);
    file->troubledNs = machine_.trueNs;
  }

  void loseCatalog() {
    machine_.rows.clear();
    ++machine_.catalogVersion;
    if (chance(2) && std::ranges::none_of(machine_.files, [](const auto& entry) {
          return entry.second.hidden || entry.second.unreadable;
        })) {
      machine_.clockFile.reset();
      start();
    }
  }

  void protect() {
    const File* file = anyFile();
    if (file == nullptr || !storage_) return;
    try {
      storage_->changeProtections([&](std::vector<ProtectedSpan>& spans) {
        spans = {{1, file->facts.camera, file->facts.span}};
      });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is right too.
    }
  }

  void misbehave() {
    SimulatedMachine& machine = machine_;
    const auto flip = [](bool& state) { state = !state; };
    const auto tell = [&](const char* what) {
      story_.emplace_back(machine.trueNs / kSecondNs, what);
    };
    switch (random_() % 19) {
      case 0:
        machine.folder = chance(2) ? Folder::Moved : Folder::Unmounted;
        return tell("folder away");
      case 1:
      case 2:
        machine.taken = machine.taken && machine.folder != Folder::Unmounted;
        machine.folder = Folder::There;
        return tell("folder back");
      case 3:
        flip(machine.spaceUnreadable);
        return tell("space unreadable");
      case 4:
        machine.utcOfZeroNs = oneOf({kTodayNs, kTodayNs + kYearNs, 0});
        return tell("clock set");
      case 5:
        machine.utcOfZeroNs = std::abs(machine.utcOfZeroNs + oneOf({-3600, -10, 3600}) * kSecondNs);
        return tell("clock stepped");
      case 6:
        tell("killed");
        return start();
      case 7:
        machine.pass(oneOf({1, 100}) * kSecondNs);
        machine.bootNs = machine.trueNs;
        machine.utcOfZeroNs = oneOf({kTodayNs, kTodayNs, kTodayNs + kYearNs, -machine.trueNs});
        tell("booted");
        return start();
      case 8:
        chooseSettings();
        tell("settings changed");
        return start();
      case 9:
        flip(machine.catalogDown);
        return tell("catalog down");
      case 10:
        tell("catalog lost");
        return loseCatalog();
      case 11: {
        const std::int64_t room = machine.trueFreeBytes() + machine.othersBytes;
        machine.othersBytes = std::max<std::int64_t>(room - oneOf({0, 5, 1000}) * kMb, 0);
        machine.unshownBytes = 0;
        return tell("others' files");
      }
      case 12:
        troubleFile(&File::unreadable);
        return tell("file unreadable");
      case 13:
        troubleFile(&File::undeletable);
        return tell("file undeletable");
      case 14:
        troubleFile(&File::beingRead);
        return tell("file being read");
      case 15:
        troubleFile(&File::hidden);
        return tell("file moved");
      case 16:
        if (const File* file = anyFile()) machine.files.erase(file->facts.name());
        machine.unshownBytes = 0;
        return tell("file deleted");
      case 17:
        protect();
        return tell("protected");
      default:
        flip(machine.protectionsUnreadable);
        return tell("protections unreadable");
    }
  }

  void step(std::int64_t stepNs) {
    if (!storage_) return;
    machine_.pass(stepNs);
    for (auto& [name, file] : machine_.files) file.open = file.open && machine_.taken;
    storage_->tend();
    storage_->takeNotes();
    for (Writing& writing : writings_) record(writing, stepNs);
  }

  /// As a Recorder does.
  void record(Writing& writing, std::int64_t stepNs) {
    if (!writing.name.empty()) {
      const auto file = machine_.files.find(writing.name);
      if (file == machine_.files.end() || !file->second.open) {
        writing.name.clear();
      } else if (chance(3) || file->second.facts.bytes > storage_->largestSegment()) {
        close(writing);
      }
    }
    std::optional<KeptSegment> begun;
    coming_ = kMb / 2 - static_cast<std::int64_t>(random_() % 10000);
    try {
      if (writing.name.empty())
        writing.key = begun.emplace(storage_->begin(writing.camera, machine_.utcNs())).key;
      require(!begun || machine_.isHeld(), "it recorded onto the disk underneath");
      storage_->admit(writing.key, coming_);
      if (machine_.trueFreeBytes() - machine_.unshownBytes < coming_) {
        begun ? storage_->update(writing.key, *begun, false) : close(writing);
        storage_->foundFull();
      } else {
        if (begun) open(writing, *begun);
        File& file = machine_.files[writing.name];
        file.facts.bytes += coming_;
        file.facts.span.endNs += begun ? kMillisecondNs : stepNs;
        file.trueEndNs = writing.wroteNs = machine_.trueNs;
        storage_->update(writing.key, file.facts, true);
      }
    } catch (const Error&) {
      require(!couldMakeRoom(), "it stopped recording though there was footage to delete");
      begun ? storage_->update(writing.key, *begun, false) : close(writing);
    }
    coming_ = 0;
  }

  void open(Writing& writing, const SegmentFacts& facts) {
    writing.name = facts.name();
    machine_.files[writing.name] = {
        .facts = facts, .trueStartNs = machine_.trueNs, .event = chance(4)};
  }

  void close(Writing& writing) {
    if (writing.name.empty()) return;
    File& file = machine_.files[std::exchange(writing.name, "")];
    file.open = false;
    storage_->update(writing.key, file.facts, false);
  }

  bool isProtected(const File& file) const {
    return std::ranges::any_of(machine_.protections, [&](const ProtectedSpan& own) {
      return own.camera == file.facts.camera && own.span.startNs < file.facts.span.endNs &&
             file.facts.span.startNs < own.span.endNs;
    });
  }

  bool isDeletable(const File& file) const {
    const bool troubled =
        file.troubledNs >= 0 && machine_.trueNs - file.troubledNs <= 60 * kSecondNs;
    return !file.open && !troubled && !isProtected(file);
  }

  bool couldMakeRoom() const {
    if (!machine_.isHeld() || machine_.protectionsUnreadable) return false;
    std::int64_t room = -coming_;
    for (const auto& [name, file] : machine_.files)
      room += isDeletable(file) ? file.facts.bytes : 0;
    return std::cmp_greater_equal(machine_.trueFreeBytes() - machine_.unshownBytes + room,
                                  options_.reserveBytes) &&
           (options_.quotaBytes == 0 ||
            std::cmp_less_equal(machine_.footageBytes() - room, options_.quotaBytes));
  }

  void judge(const File& victim) {
    ++deletions_;
    require(!victim.open && !isProtected(victim), "footage in use or protected was deleted");
    const double kept =
        std::max(options_.retentionSeconds, victim.event ? options_.eventRetentionSeconds : 0);
    if (kept > 0 && static_cast<double>(machine_.trueNs - victim.trueEndNs) > kept * kSecondNs)
      return;
    const auto quota = static_cast<std::int64_t>(options_.quotaBytes);
    require(
        (quota > 0 && machine_.footageBytes() + coming_ > quota) ||
            machine_.trueFreeBytes() - coming_ < static_cast<std::int64_t>(options_.reserveBytes),
        "footage was deleted that no limit required");
    for (const auto& [name, file] : machine_.files)
      require(file.trueStartNs >= victim.trueStartNs || !isDeletable(file),
              "newer footage was deleted before older");
  }

  void heal() {
    SimulatedMachine& machine = machine_;
    machine.folder = Folder::There;
    machine.spaceUnreadable = machine.protectionsUnreadable = machine.catalogDown = false;
    machine.othersBytes = 0;
    for (auto& [name, file] : machine.files)
      file.unreadable = file.undeletable = file.beingRead = file.hidden = false;
    const std::int64_t healedNs = machine.trueNs;
    for (int i = 0; i < 2; ++i) step(6 * kSecondNs);
    if (!storage_) return;
    std::size_t reached = 0;
    for (const Writing& writing : writings_) {
      for (const KeptSegment& own : storage_->segments(writing.camera, {}))
        reached += machine.files.count(own.name());
    }
    require(reached == machine.files.size(), "footage on the disk cannot be reached");

    for (int i = 0; i < 12; ++i) step(25 * kSecondNs);
    storage_->tend();
    require(machine.rows.size() == machine.files.size(), "the catalog differs from the disk");
    require(options_.quotaBytes == 0 ||
                std::cmp_less_equal(machine.footageBytes(), options_.quotaBytes) ||
                !machine.protections.empty(),
            "the quota does not hold");
    for (const auto& [name, file] : machine.files)
      require(options_.retentionSeconds == 0 || file.trueEndNs > healedNs || isProtected(file),
              "footage outlived its retention");
    for (const Writing& writing : writings_)
      require(writing.wroteNs > machine.trueNs - 75 * kSecondNs || !machine.protections.empty(),
              "recording did not resume");
  }

  std::minstd_rand random_;
  SimulatedMachine machine_;
  StorageOptions options_;
  std::unique_ptr<Storage> storage_;
  std::array<Writing, 2> writings_{{{"gate"}, {"yard"}}};
  std::int64_t coming_ = 0;
  int deletions_ = 0;
  std::vector<std::pair<std::int64_t, const char*>> story_;
  std::string fault_;
};

unsigned numberFromEnvironment(const char* name, unsigned otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : otherwise;
}

TEST(StorageSimulation, DeletesOnlyWhatItMustTheOldestFirstAndRecovers) {
  const unsigned first = numberFromEnvironment("VIDETTE_FIRST_HISTORY", 1);
  const unsigned count = numberFromEnvironment("VIDETTE_HISTORIES", 2000);
  std::uint64_t deletions = 0;
  for (unsigned seed = first; seed < first + count; ++seed) {
    History history(seed * 2654435761U);
    const std::string fault = history.run();
    ASSERT_TRUE(fault.empty()) << "in history " << seed << ":\n" << fault;
    deletions += history.deletions();
  }
  EXPECT_GT(deletions, count);
  std::cout << count << " histories, " << deletions << " deletions judged\n";
}

}  // namespace
}  // namespace vidette::test

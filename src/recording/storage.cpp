#include "recording/storage.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "util/amounts.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"

namespace vidette {
namespace {

StorageLimits limitsOf(const StorageOptions& options) {
  const auto bytes = [](std::uint64_t count) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(count, INT64_MAX / 2));
  };
  return {std::llround(options.retentionSeconds * kSecondNs),
          std::llround(options.eventRetentionSeconds * kSecondNs), bytes(options.quotaBytes),
          std::max(bytes(options.reserveBytes), kLeastReserve)};
}

}  // namespace

Storage::Storage(StorageOptions options, Disk& disk, Ledger& ledger, const Clocks& clocks)
    : options_(std::move(options)),
      limits_(limitsOf(options_)),
      disk_(disk),
      ledger_(ledger),
      clocks_(clocks),
      clock_(clocks),
      utcOffsetNs_(clocks.utcNs() - clocks.steadyNs()) {
  if (disk_.locate().place != Disk::Place::Unmounted) attach();
  if (followFolder()) updateLedger();
}

StorageStatus Storage::status() const {
  const std::scoped_lock lock(mutex_);
  return {static_cast<std::uint64_t>(index_.bytes() + catalogBytes_),
          static_cast<std::uint64_t>(freeBytes_.value_or(0)), problem_};
}

std::int64_t Storage::archiveNs() const {
  const std::scoped_lock lock(mutex_);
  return clock_.nowNs();
}

std::vector<std::string> Storage::cameras() const {
  std::set<std::string> cameras;
  const std::scoped_lock lock(mutex_);
  for (const KeptSegment& segment : index_.all()) cameras.insert(segment.camera);
  return {cameras.begin(), cameras.end()};
}

std::vector<KeptSegment> Storage::segments(const std::string& camera, TimeSpan span) const {
  std::vector<KeptSegment> found;
  const std::scoped_lock lock(mutex_);
  std::ranges::copy_if(index_.all(), std::back_inserter(found), [&](const KeptSegment& own) {
    return own.span.endNs > span.startNs && own.span.startNs < span.endNs && own.durationNs() > 0 &&
           own.camera == camera;
  });
  return found;
}

void Storage::note(std::string text) {
  constexpr std::size_t kMaxWaiting = 1000;
  const std::scoped_lock lock(mutex_);
  if (notes_.size() < kMaxWaiting) notes_.push_back(std::move(text));
}

std::vector<std::string> Storage::takeNotes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notes_, {});
}

KeptSegment Storage::begin(const std::string& camera, std::int64_t utcNs) {
  const std::scoped_lock deleting(deleting_);
  if (const Disk::Whereabouts now = disk_.locate(); !attached_ || now.place != Disk::Place::Held)
    fail(now.reason.empty() ? "the folder " + options_.folder + " is unavailable" : now.reason);
  KeptSegment segment{{camera, {utcNs, utcNs}}};
  segment.active = true;
  for (;; segment.span.endNs = segment.span.startNs += kMillisecondNs) {
    const std::string name = segment.name();
    if (disk_.look(name).bytes) continue;
    segment.key = KeptSegment::keyOf(name);
    const std::scoped_lock lock(mutex_);
    if (index_.find(segment.key) != nullptr) continue;
    const ArchiveClock::Reading now = clock_.read();
    segment.archive = now.archive;
    segment.archiveNs = now.archiveNs;
    index_.add({segment});
    return segment;
  }
}

void Storage::admit(std::size_t key, std::int64_t bytes) {
  const std::scoped_lock deleting(deleting_);
  StorageLimits limits = limitsNow();
  limits.retentionNs = 0;
  // Of a long list the rest is left to tend(), so that no recorder waits long.
  constexpr int kMostAtOnce = 64;
  std::string obstacle;
  for (int i = 0; i < kMostAtOnce && deleteNext(limits, bytes, obstacle); ++i) {
  }
  if (!obstacle.empty()) fail(obstacle, " (", options_.folder, ")");
  const std::scoped_lock lock(mutex_);
  const KeptSegment* known = index_.find(key);
  if (known == nullptr || !known->active) fail("the folder ", options_.folder, " was replaced");
  index_.change(key, [&](KeptSegment& segment) { segment.bytes += bytes; });
}

void Storage::update(std::size_t key, const SegmentFacts& facts, bool active) {
  const std::scoped_lock lock(mutex_);
  const KeptSegment* known = index_.find(key);
  if (known == nullptr || !known->active) return;
  if (!active && facts.bytes == 0) return index_.drop(key, Ledger::Change::Kind::Lost);
  index_.change(key, [&](KeptSegment& segment) {
    segment.span = facts.span;
    segment.bytes = facts.bytes;
    segment.active = active;
  });
}

void Storage::foundFull() {
  const std::scoped_lock deleting(deleting_);
  const std::int64_t usedBytes = knowledge().usedBytes;
  std::string obstacle;
  if (!space_.isOwed() && usedBytes > 0) deleteNext({.quotaBytes = usedBytes}, 1, obstacle);
}

std::int64_t Storage::largestSegment() const {
  const std::scoped_lock lock(mutex_);
  std::int64_t room = limits_.quotaBytes > 0 ? limits_.quotaBytes : INT64_MAX;
  if (freeBytes_)
    room = std::min(room, index_.bytes() + catalogBytes_ +
                              std::max<std::int64_t>(*freeBytes_ - limits_.reserveBytes, 0));
  return room / static_cast<std::int64_t>(4 * std::max<std::size_t>(index_.activeCount(), 1));
}

std::vector<ProtectedSpan> Storage::protections() const {
  const std::scoped_lock lock(mutex_);
  if (!protections_) fail("the protected spans of ", options_.folder, " cannot be read");
  return *protections_;
}

void Storage::changeProtections(const std::function<void(std::vector<ProtectedSpan>&)>& edit) {
  const std::scoped_lock deleting(deleting_);
  if (!knowledge().ownVolume) fail("the folder ", options_.folder, " is unavailable");
  std::vector<ProtectedSpan> spans = disk_.loadProtections();
  edit(spans);
  disk_.saveProtections(spans);
  const std::scoped_lock lock(mutex_);
  protections_ = std::move(spans);
}

Knowledge Storage::knowledge() {
  Knowledge known{.ownVolume = attached_ && disk_.locate().place == Disk::Place::Held};
  const auto reading = known.ownVolume ? disk_.freeBytes() : std::nullopt;
  known.freeBytes = space_.correct(reading, clocks_.steadyNs());
  if (options_.trustClock) known.trustedUtcNs = clocks_.utcNs();
  const std::scoped_lock lock(mutex_);
  freeBytes_ = reading;
  known.protections = protections_ ? &*protections_ : nullptr;
  known.usedBytes = index_.bytes() + catalogBytes_;
  known.archiveNs = clock_.nowNs();
  return known;
}

StorageLimits Storage::limitsNow() const {
  return clocks_.steadyNs() < graceUntilNs_ ? graceLimits_ : limits_;
}

// A slip in the settings must not cost the archive before anyone can read of it.
void Storage::announceMassDeletion() {
  graceUntilNs_ = INT64_MIN;
  const Knowledge known = knowledge();
  std::unique_lock lock(mutex_);
  const Verdict verdict = chooseWhatToDelete(index_.all(), known, limits_, 0);
  std::int64_t bytes = 0;
  std::int64_t footageNs = 0;
  for (const auto* places : {&verdict.expired, &verdict.evicted}) {
    for (const std::size_t place : *places) {
      bytes += index_.all()[place].bytes;
      footageNs += index_.all()[place].durationNs();
    }
  }
  const std::int64_t allBytes = index_.bytes();
  lock.unlock();
  const std::size_t count = verdict.expired.size() + verdict.evicted.size();
  if (count < 2 || bytes <= allBytes / 5) return;
  const std::int64_t graceNs = std::clamp(footageNs / 60, 15 * kSecondNs, 3600 * kSecondNs);
  graceUntilNs_ = clocks_.steadyNs() + graceNs;
  graceLimits_ = {.reserveBytes = std::clamp(known.freeBytes.value_or(0) / 2, kLeastReserve,
                                             limits_.reserveBytes)};
  const bool overQuota = limits_.quotaBytes > 0 && known.usedBytes > limits_.quotaBytes;
  const char* cause = verdict.expired.size() >= verdict.evicted.size() ? "retention"
                      : overQuota                                      ? "quota"
                                                                       : "reserve";
  note(concat("the ", cause, " will delete ", count, " segments, ", sizeInWords(bytes), " of the ",
              sizeInWords(allBytes), " in ", options_.folder, ", in ", timeInWords(graceNs),
              ". To keep them, stop now and change it."));
}

bool Storage::deleteNext(const StorageLimits& limits, std::int64_t comingBytes,
                         std::string& obstacle) {
  const Knowledge known = knowledge();
  std::unique_lock lock(mutex_);
  const Verdict verdict = chooseWhatToDelete(index_.all(), known, limits, comingBytes);
  obstacle = verdict.obstacle;
  const bool evicts = verdict.expired.empty();
  if (evicts && verdict.evicted.empty()) return false;
  const KeptSegment victim = index_.all()[(evicts ? verdict.evicted : verdict.expired).front()];
  lock.unlock();

  const std::string name = victim.name();
  std::int64_t pauseNs = kSecondNs;
  try {
    if (disk_.remove(name, victim.bytes)) {
      logInfo(Topic::Recording, "deleted ", name);
      space_.noteDeleted(victim.bytes, clocks_.steadyNs());
      lock.lock();
      index_.drop(victim.key, Ledger::Change::Kind::Deleted);
      if (evicts) evictedUntilNs_ = std::max(evictedUntilNs_, victim.archiveNs);
      return true;
    }
    // Looking again tells a file that is in use from one that has changed or gone.
    KeptSegment seen = victim;
    const bool ours = verify(seen, false);
    lock.lock();
    if (!ours) index_.drop(victim.key, Ledger::Change::Kind::Lost);
    if (!ours || seen.bytes != victim.bytes) {
      index_.change(victim.key, [&](KeptSegment& segment) { segment = seen; });
      return true;
    }
  } catch (const Error& error) {
    pauseNs = 60 * kSecondNs;
    if (clocks_.steadyNs() - 60 * pauseNs > stuckNotedNs_) {
      stuckNotedNs_ = clocks_.steadyNs();
      note(concat(error.what(), ". The next oldest segment is deleted instead."));
    }
    lock.lock();
  }
  index_.change(victim.key,
                [&](KeptSegment& segment) { segment.stuckUntilNs = known.archiveNs + pauseNs; });
  return true;
}

bool Storage::tend() {
  watchClock();
  if (!followFolder()) return false;
  readProtections();
  constexpr std::size_t kMostAtOnce = 512;
  lookForEvents(kMostAtOnce);
  verifySome();
  adoptStrays();
  for (std::size_t i = 0; i < kMostAtOnce; ++i) {
    const std::scoped_lock deleting(deleting_);
    const StorageLimits limits = limitsNow();
    std::string obstacle;
    if (deleteNext(limits, 0, obstacle)) continue;
    const std::scoped_lock lock(mutex_);
    crowded_ = limits.quotaBytes > 0 && index_.bytes() + catalogBytes_ > limits.quotaBytes;
    break;
  }
  return settle();
}

bool Storage::settle() {
  if (!attached_ || disk_.locate().place != Disk::Place::Held) return false;
  updateLedger();
  return ledgerProblem_.empty();
}

}  // namespace vidette

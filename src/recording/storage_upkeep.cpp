#include <algorithm>
#include <utility>

#include "recording/storage.hpp"
#include "util/amounts.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// Sorted.
template <typename Segments>
std::vector<std::size_t> keysOf(const Segments& segments) {
  std::vector<std::size_t> keys(segments.size());
  std::ranges::transform(segments, keys.begin(), &KeptSegment::key);
  std::ranges::sort(keys);
  return keys;
}

}  // namespace

void Storage::report(std::string& last, const std::string& problem) {
  if (std::exchange(last, problem) != problem && !problem.empty()) note(problem);
}

bool Storage::followFolder() {
  // A folder that is made too soon would be in the way of one that was only moved for a moment.
  constexpr std::int64_t kPatienceNs = 30 * kSecondNs;
  auto [place, problem] = disk_.locate();
  const std::int64_t nowNs = clocks_.steadyNs();
  const bool givenUp =
      place == Disk::Place::Moved && nowNs - awaySinceNs_.value_or(nowNs) > kPatienceNs;
  if (place == Disk::Place::Free || givenUp || (place == Disk::Place::Held && !attached_)) {
    try {
      attach();
      problem.clear();
    } catch (const std::exception& error) {
      problem = error.what();
    }
  }
  awaySinceNs_ = problem.empty() ? std::nullopt : std::optional(awaySinceNs_.value_or(nowNs));
  std::unique_lock lock(mutex_);
  const bool isNews = std::exchange(problem_, problem) != problem;
  if (!problem.empty()) freeBytes_.reset();
  lock.unlock();
  if (isNews)
    note(problem.empty() ? "the folder " + options_.folder + " can be used again"
                         : problem + ". Nothing is recorded or deleted meanwhile.");
  return problem.empty();
}

void Storage::attach() {
  std::unique_lock deleting(deleting_);
  if (const std::string warning = disk_.take(); !warning.empty()) note(warning);
  attached_ = false;
  std::unique_lock lock(mutex_);
  index_ = {};
  protections_.reset();
  lock.unlock();
  deleting.unlock();

  const std::optional<ArchiveClock::Reading> last = disk_.loadClock();
  std::vector<KeptSegment> segments;
  ledgerVersion_.reset();
  ledger_.disconnect();
  try {
    ledger_.connect();
  } catch (const NewerCatalog&) {
    throw;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): updateLedger() reports it.
  }
  try {
    segments = loadRows();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the files tell it all, more slowly.
  }
  std::erase_if(segments, [&](KeptSegment& segment) { return !verify(segment, true); });
  std::vector<KeptSegment> strays = findStrays(keysOf(segments), true);
  // A kill leaves one or two, which is no news.
  if (strays.size() > 2 * std::max<std::size_t>(segments.size() / 100, 1) ||
      (segments.empty() && !strays.empty()))
    note(concat("indexed ", strays.size(), " segments that were missing from the catalog"));
  segments.insert(segments.end(), strays.begin(), strays.end());
  if (disk_.locate().place != Disk::Place::Held)
    fail("the folder ", options_.folder, " is unavailable");

  lock.lock();
  const std::int64_t doubtfulNs = clock_.resume(last, segments);
  index_.add(segments);
  evictedUntilNs_ = INT64_MIN;
  catalogBytes_ = 0;
  const ArchiveClock::Reading now = clock_.read();
  lock.unlock();
  disk_.saveClock(now);
  listedNs_ = clocks_.steadyNs();
  if (!options_.trustClock && limits_.retentionNs > 0 && !segments.empty() &&
      doubtfulNs > std::max(limits_.retentionNs / 10, 60 * kSecondNs))
    note(concat("by the system clock, ", timeInWords(doubtfulNs),
                " passed while nothing was recorded. That cannot be verified, so it does not count "
                "towards the retention. Set trust-clock to count it."));
  readProtections();
  lookForEvents(SIZE_MAX);
  deleting.lock();
  attached_ = true;
  space_ = {};
  announceMassDeletion();
}

std::vector<KeptSegment> Storage::loadRows() {
  std::vector<KeptSegment> rows = ledger_.load();
  for (KeptSegment& row : rows) row.key = KeptSegment::keyOf(row.name());
  return rows;
}

bool Storage::verify(KeptSegment& segment, bool mend) {
  const std::string name = segment.name();
  const Disk::Sight sight = disk_.look(name);
  const bool unfinished = std::exchange(segment.active, false);
  if (sight.gone) return false;
  if (!unfinished && sight.bytes.value_or(segment.bytes) == segment.bytes) return true;
  try {
    const std::optional<SegmentFacts> facts = disk_.inspect(name, mend);
    // It may have been looked for in another folder.
    if (!facts) return disk_.locate().place != Disk::Place::Held;
    // After the clock was set back, it may be a later segment of the same name.
    if (facts->archive == segment.archive) segment.archiveNs = facts->archiveNs;
    segment.span = facts->span;
    segment.bytes = facts->bytes;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its end is in doubt, so it stays.
  }
  return true;
}

void Storage::verifySome() {
  constexpr std::size_t kAtOnce = 64;
  std::vector<KeptSegment> some;
  std::unique_lock lock(mutex_);
  const std::deque<KeptSegment>& all = index_.all();
  for (std::size_t i = 0; i < std::min(kAtOnce, all.size()); ++i) {
    nextToVerify_ = (nextToVerify_ + 1) % all.size();
    if (!all[nextToVerify_].active) some.push_back(all[nextToVerify_]);
  }
  lock.unlock();
  for (KeptSegment& seen : some) {
    const std::int64_t bytes = seen.bytes;
    const bool ours = verify(seen, false);
    const std::scoped_lock changing(mutex_);
    if (!ours) index_.drop(seen.key, Ledger::Change::Kind::Lost);
    if (ours && seen.bytes != bytes)
      index_.change(seen.key, [&](KeptSegment& segment) { segment = seen; });
  }
}

std::vector<KeptSegment> Storage::findStrays(const std::vector<std::size_t>& knownKeys, bool mend) {
  std::vector<KeptSegment> strays;
  disk_.list([&](const std::string& name) {
    const std::size_t key = KeptSegment::keyOf(name);
    if (std::ranges::binary_search(knownKeys, key)) return;
    try {
      // Its events may have been lost with its row.
      if (const std::optional<SegmentFacts> facts = disk_.inspect(name, mend))
        strays.push_back({*facts, key, false, KeptSegment::Events::Some});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next listing tries again.
    }
  });
  std::ranges::sort(strays, {}, [](const KeptSegment& own) { return own.span.startNs; });
  return strays;
}

void Storage::adoptStrays() {
  std::unique_lock lock(mutex_);
  // Less often as there is more to list.
  const std::int64_t pauseNs = std::max(5 * kSecondNs, std::ssize(index_.all()) * kMillisecondNs);
  if (clocks_.steadyNs() - listedNs_ < pauseNs) return;
  std::vector<std::size_t> keys = keysOf(index_.all());
  lock.unlock();
  std::vector<KeptSegment> strays = findStrays(keys, false);
  listedNs_ = clocks_.steadyNs();
  if (strays.empty() || disk_.locate().place != Disk::Place::Held) return;
  lock.lock();
  keys = keysOf(index_.all());  // Some have begun meanwhile.
  std::erase_if(strays,
                [&](const KeptSegment& own) { return std::ranges::binary_search(keys, own.key); });
  clock_.date(strays, index_.all().empty() ? nullptr : &index_.all().front());
  index_.add(strays);
  lock.unlock();
  if (!strays.empty())
    note(concat("indexed ", strays.size(), " segments that were missing from the catalog"));
}

void Storage::readProtections() {
  const std::scoped_lock deleting(deleting_);
  if (protections_) return;
  try {
    std::vector<ProtectedSpan> spans = disk_.loadProtections();
    protectionProblem_.clear();
    const std::scoped_lock lock(mutex_);
    protections_ = std::move(spans);
  } catch (const Error& error) {
    report(protectionProblem_,
           concat(error.what(), ". No footage is deleted until it is repaired or removed."));
  }
}

void Storage::watchClock() {
  constexpr std::int64_t kWorthANoteNs = 5 * kSecondNs;
  const std::int64_t offsetNs = clocks_.utcNs() - clocks_.steadyNs();
  const std::int64_t stepNs = offsetNs - std::exchange(utcOffsetNs_, offsetNs);
  if (std::abs(stepNs) < kWorthANoteNs) return;
  note(concat("the system clock was set ", stepNs > 0 ? "forward" : "back", " by ",
              timeInWords(std::abs(stepNs)), ". New footage is stored under the new time",
              options_.trustClock ? "." : ", and none is deleted because of that."));
}

void Storage::lookForEvents(std::size_t most) {
  if (limits_.retentionNs == 0 || limits_.eventRetentionNs <= limits_.retentionNs) return;
  std::vector<KeptSegment> due;
  std::unique_lock lock(mutex_);
  Knowledge known{.archiveNs = clock_.nowNs()};
  if (options_.trustClock) known.trustedUtcNs = clocks_.utcNs();
  for (const KeptSegment& segment : index_.all()) {
    if (segment.events == KeptSegment::Events::Unknown && !segment.active && due.size() < most &&
        ageOf(segment, known) > limits_.retentionNs)
      due.push_back(segment);
  }
  lock.unlock();
  try {
    for (const KeptSegment& segment : due) {
      const bool some = ledger_.hasEvents(segment);
      const std::scoped_lock changing(mutex_);
      index_.change(segment.key, [&](KeptSegment& own) {
        own.events = some ? KeptSegment::Events::Some : KeptSegment::Events::None;
      });
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): they are kept until it is known.
  }
}

void Storage::updateLedger() {
  std::unique_lock lock(mutex_);
  const ArchiveClock::Reading now = clock_.read();
  Ledger::Horizon horizon{evictedUntilNs_, evictedUntilNs_, crowded_};
  lock.unlock();
  disk_.saveClock(now);
  if (limits_.retentionNs > 0 && now.steadyNs >= graceUntilNs_) {
    const std::int64_t longerNs = std::max(limits_.retentionNs, limits_.eventRetentionNs);
    horizon.eventsNs = std::max(horizon.eventsNs, now.archiveNs - longerNs);
    horizon.recordsNs = std::max(horizon.recordsNs, now.archiveNs - limits_.retentionNs);
  }
  std::vector<Ledger::Change> changes;
  try {
    if (const std::uint64_t version = ledger_.connect(); version != ledgerVersion_) {
      const std::vector<KeptSegment> rows = loadRows();
      const std::scoped_lock comparing(mutex_);
      index_.compareWith(rows);
      ledgerVersion_ = version;
    }
    lock.lock();
    changes = index_.takeChanges();
    lock.unlock();
    ledger_.apply(changes);
    changes.clear();
    // A catalog that was mended meanwhile may not know what footage there is.
    if (ledger_.connect() != ledgerVersion_) return;
    const std::int64_t bytes = ledger_.sweep(horizon);
    if (!std::exchange(ledgerProblem_, "").empty()) note("the catalog can be used again");
    const std::scoped_lock counting(mutex_);
    catalogBytes_ = bytes;
  } catch (const Error& error) {
    report(ledgerProblem_, concat(error.what(), ". Recording goes on without the catalog."));
    const std::scoped_lock keeping(mutex_);
    index_.putBack(changes);
  }
}

}  // namespace vidette

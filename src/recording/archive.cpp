#include "recording/archive.hpp"

#include <utility>

#include "util/fail.hpp"
#include "util/retry.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

class SystemClocks final : public Clocks {
 public:
  std::int64_t utcNs() const override { return utcNowNs(); }
  std::int64_t steadyNs() const override { return steadyNowNs(); }
};

const SystemClocks kSystemClocks;

}  // namespace

Archive::Archive(const StorageOptions& options, Notify notify)
    : folder(options.folder),
      file(folder, notify ? Notify(std::bind_front(&Archive::note, this)) : nullptr),
      records(file),
      disk(folder),
      notify_(std::move(notify)),
      table_(file) {
  if (!notify_) return;
  storage_.emplace(options, disk, table_, kSystemClocks);
  started_ = true;
  passNotesOn();
  tender_ = std::jthread(std::bind_front(&Archive::tend, this));
}

Storage& Archive::storage() {
  if (!storage_) fail<UsageError>("the catalog was opened only for reading");
  return *storage_;
}

std::vector<Segment> Archive::segments(const std::string& camera, TimeSpan span) const {
  std::vector<Segment> found;
  for (const KeptSegment& own :
       storage_ ? storage_->segments(camera, span) : table_.find(camera, span))
    found.push_back(
        {folder / own.name(), own.span, static_cast<std::uint64_t>(own.bytes), own.active});
  return found;
}

void Archive::note(const std::string& text) {
  started_ ? storage().note(text) : notify_(text);
}

void Archive::passNotesOn() {
  for (const std::string& text : storage().takeNotes()) notify_(text);
}

void Archive::tend(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "vdt-catalog");
  std::string lastProblem;
  for (bool more = true; more;) {
    more = sleepFor(stop, std::chrono::milliseconds(800));
    try {
      if (more ? storage().tend() : storage().settle()) records.flush(!more, storage().archiveNs());
      lastProblem.clear();
    } catch (const std::exception& error) {
      if (std::exchange(lastProblem, error.what()) != error.what()) note(lastProblem);
    }
    passNotesOn();
  }
}

}  // namespace vidette

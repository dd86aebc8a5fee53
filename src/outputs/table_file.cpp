#include "outputs/table_file.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "outputs/tables.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/threads.hpp"

namespace vidette {
namespace {

constexpr std::chrono::seconds kLastWrites{2};

bool isPiped(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_other(path == "-" ? "/dev/stdout" : path, absent);
}

}  // namespace

TableFile::TableFile(std::string path, std::string_view header, bool appends,
                     const OutputHost& host)
    : path_(std::move(path)),
      header_(header),
      appends_(appends),
      piped_(isPiped(path_)),
      host_(host) {
  requireWritable(path_);
  if (std::error_code absent; path_ != "-" && std::filesystem::is_regular_file(path_, absent))
    file_ = std::make_unique<OutputFile>(path_, OutputFile::Mode::Append);
}

TableFile::~TableFile() {
  closing_ = true;
  writer_ = {};
  if (const std::uint64_t lost = dropped_ + queue_.size() + (writing_ ? 1 : 0); lost > 0)
    host_.tell(
        {Notice::Kind::Note, concat("the rows of ", lost, " results did not reach ", name())});
}

OutputFile::GivesUp TableFile::patience() {
  return [this](double seconds) {
    return closing_ || (host_.stopping && seconds >= static_cast<double>(kLastWrites.count()));
  };
}

void TableFile::writeLocked(std::string_view rows) {
  if (!file_) file_ = std::make_unique<OutputFile>(path_, OutputFile::Mode::Append, patience());
  if (!started_) {
    if (!appends_) file_->clear();
    file_->write("");
    if (file_->isEmpty()) {
      file_->write(header_);
    } else if (!header_.empty()) {
      keepEarlierColumns();
    }
    started_ = true;
    logInfo(Topic::Output, appends_ ? "appending to " : "replacing ", path_);
  }
  file_->write(columns_ == 0 ? rows : firstColumnsOf(rows, columns_));
}

void TableFile::keepEarlierColumns() {
  const std::string start = readStart(path_, header_.size());
  const std::string earlier = start.substr(0, start.find_first_of("\r\n")) + ",";
  if (!header_.starts_with(earlier)) return;
  columns_ = std::ranges::count(earlier, ',');
  host_.tell({Notice::Kind::Note,
              concat(path_, " was created by an earlier version, so its new rows lack the columns ",
                     trim(header_.substr(earlier.size())), ". A new file would have them.")});
}

void TableFile::write(std::string_view rows) {
  const std::scoped_lock lock(fileMutex_);
  if (failure_) std::rethrow_exception(failure_);
  try {
    writeLocked(rows);
  } catch (const Error&) {
    failure_ = std::current_exception();  // Later rows would hide the hole.
    throw;
  }
}

void TableFile::requireWorking() {
  const std::scoped_lock lock(fileMutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void TableFile::startWith(const std::function<void(OutputFile&)>& fill) {
  const std::scoped_lock lock(fileMutex_);
  if (appends_ || !file_) return writeLocked("");
  PartialFile anew(std::filesystem::weakly_canonical(path_));
  auto file = std::make_unique<OutputFile>(anew.path(), OutputFile::Mode::Replace);
  file->write(header_);
  fill(*file);
  anew.commit();
  file->rename(path_);
  file_ = std::move(file);
  started_ = true;
}

void TableFile::post(std::string rows, bool perishable) {
  constexpr std::chrono::milliseconds kFresh{500};
  std::unique_lock lock(queueMutex_);
  if (rows.empty() && (started_ || writing_ || !queue_.empty())) return;
  if (!writer_.joinable()) writer_ = startThread(std::bind_front(&TableFile::writeQueue, this));
  const std::uint64_t before = dropped_;
  dropStale();
  if (queuedBytes_ > kMaxQueuedBytes) {
    ++dropped_;
  } else {
    queuedBytes_ += rows.size();
    queue_.push_back(
        {std::move(rows), perishable && piped_ ? Clock::now() + kFresh : Clock::time_point::max()});
    changed_.notify_all();
  }
  if (dropped_ > before)
    noteDrops(lock, {Notice::Kind::Note, name() + " does not keep up, so rows are dropped"});
}

void TableFile::dropStale() {
  if (!piped_) return;
  dropped_ += std::erase_if(queue_, [this, now = Clock::now()](const Queued& queued) {
    if (queued.staleAt < now) queuedBytes_ -= queued.rows.size();
    return queued.staleAt < now;
  });
}

void TableFile::noteDrops(std::unique_lock<std::mutex>& lock, const Notice& notice) {
  const bool first = !std::exchange(said_, true);
  droppedAt_ = Clock::now();
  lock.unlock();
  logDebug(Topic::Output, notice.text);
  if (first) host_.tell(notice);
}

void TableFile::writeQueue(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(queueMutex_);
    changed_.wait(lock, stop, [this] { return !queue_.empty(); });
    if (stop.stop_requested()) return;
    const std::string rows = std::move(queue_.front().rows);
    queue_.pop_front();
    queuedBytes_ -= rows.size();
    writing_ = true;
    lock.unlock();
    std::string problem;
    try {
      const std::scoped_lock writing(fileMutex_);
      writeLocked(rows);
    } catch (const ClosedPipe&) {
      host_.stopping = true;
    } catch (const StalledPipe&) {
      return;
    } catch (const std::exception& error) {
      problem = error.what();
    }
    lock.lock();
    writing_ = false;
    changed_.notify_all();
    constexpr std::chrono::seconds kSteady{10};  // A reader that is always slow is told of once.
    if (!problem.empty()) {
      ++dropped_;
      noteDrops(lock,
                {Notice::Kind::Failure, problem + ". Its rows are dropped until it works again."});
    } else if (said_ && !rows.empty() && Clock::now() - droppedAt_ > kSteady) {
      said_ = false;
      const std::uint64_t lost = std::exchange(dropped_, 0);
      lock.unlock();
      host_.tell(
          {Notice::Kind::Note, concat(name(), " is being written again. It is missing the rows of ",
                                      lost, " results.")});
    }
  }
}

void TableFile::drain() {
  std::unique_lock lock(queueMutex_);
  changed_.wait_for(lock, kLastWrites, [this] { return queue_.empty() && !writing_; });
}

}  // namespace vidette

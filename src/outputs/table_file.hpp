#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "outputs/output_file.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

/// How an output reaches the job that it belongs to.
struct OutputHost {
  std::function<void(const Notice&)> tell;
  std::atomic<bool>& stopping;  ///< An output sets it when its pipe is closed.
};

/// A file of rows, which several sources may share. Any thread may use it.
class TableFile {
 public:
  static constexpr std::size_t kMaxQueuedBytes = 8 << 20;

  /// Claims the file if it is there, and leaves it as it is until the first write. `header` is
  /// empty for JSON lines.
  TableFile(std::string path, std::string_view header, bool appends, const OutputHost& host);
  ~TableFile();
  TableFile(const TableFile&) = delete;
  TableFile& operator=(const TableFile&) = delete;

  const std::string& path() const { return path_; }
  std::string_view header() const { return header_; }
  bool started() const { return started_; }

  /// For files: waits until the rows are written. Once that has failed, it always throws.
  void write(std::string_view rows);
  /// For live sources: never waits. Rows that cannot be written or queued are dropped, and said.
  /// `perishable` rows are also dropped when a pipe's reader is too slow to get them while fresh.
  void post(std::string rows, bool perishable = false);
  /// Gives what is queued a last moment.
  void drain();
  /// Throws what write() would.
  void requireWorking();

  /// Starts the file with rows that `fill` gives, which may come from the file as it was.
  void startWith(const std::function<void(OutputFile&)>& fill);

 private:
  using Clock = std::chrono::steady_clock;

  struct Queued {
    std::string rows;
    Clock::time_point staleAt;
  };

  std::string name() const { return path_ == "-" ? "standard output" : path_; }
  void writeLocked(std::string_view rows);
  /// Rows that are added must fit the header that the file has.
  void keepEarlierColumns();
  void writeQueue(const std::stop_token& stop);
  void dropStale();
  /// Lets go of the lock.
  void noteDrops(std::unique_lock<std::mutex>& lock, const Notice& notice);
  OutputFile::GivesUp patience();

  const std::string path_;
  const std::string_view header_;
  const bool appends_;
  const bool piped_;
  const OutputHost& host_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> closing_ = false;

  std::mutex fileMutex_;     ///< Guards the next three, and is held while writing.
  std::size_t columns_ = 0;  ///< 0 is all.
  std::unique_ptr<OutputFile> file_;
  std::exception_ptr failure_;

  std::mutex queueMutex_;  ///< Guards the rest.
  std::condition_variable_any changed_;
  std::deque<Queued> queue_;
  bool writing_ = false;
  std::size_t queuedBytes_ = 0;
  std::uint64_t dropped_ = 0;  ///< Since it last kept up.
  bool said_ = false;          ///< That it drops rows.
  Clock::time_point droppedAt_;
  std::jthread writer_;
};

}  // namespace vidette

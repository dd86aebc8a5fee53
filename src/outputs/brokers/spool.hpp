#pragma once

#include <optional>
#include <utility>

#include "core/stream_telemetry.hpp"
#include "util/database.hpp"

namespace vidette {

/// A record on its way to a broker.
struct Message {
  std::uint64_t ticket = 0;  ///< Rises in the order of publishing.
  std::string source{};
  std::string record{};
  bool hasEvents = false;
  FrameTrace trace{};
};

/// Records that wait on disk, through an outage and a restart. A file that turns out to be
/// damaged is set aside, and a new one takes what can be read of it. Other failures are exceptions.
class Spool {
 public:
  /// Each `destination` has a file of its own in the folder.
  Spool(const std::string& folder, const std::string& destination);

  std::uint64_t count() const { return count_; }
  std::uint64_t bytes() const { return bytes_; }
  std::uint64_t lastTicket();

  void add(const Message& message);
  std::optional<Message> firstAfter(std::uint64_t ticket);
  void remove(std::uint64_t ticket);
  /// What was done about damage since the last call.
  std::string takeNote() { return std::exchange(note_, ""); }

 private:
  void open();
  void replaceDamaged();
  /// Does it once more if the file had to be replaced.
  void mending(const std::function<void()>& body);
  void insert(const Message& message);

  std::string path_;
  std::unique_ptr<Database> database_;
  std::string note_;
  std::uint64_t count_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace vidette

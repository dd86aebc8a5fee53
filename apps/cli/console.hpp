#pragma once

#include <string>
#include <thread>

#include "vidette/pipeline.hpp"

// All of this goes to standard error. Standard output is for data.

namespace vidette::cli {

/// Replaces control characters, so that a file name or a label cannot drive the terminal.
std::string printable(std::string_view text);

/// Leaves out notes, progress and the summary.
void beQuiet();
bool isQuiet();
/// Turns on the debug categories, unless GST_DEBUG chooses some. Call it before GStreamer starts.
void beVerbose(int level);
/// Starts each message with the time, as a service's log needs.
void dateMessages();

/// Prints "kind: text" on a line of its own, above the progress bar.
void printMessage(std::string_view kind, std::string_view text);

inline void printNote(const std::string& text) {
  printMessage("note", text);
}

inline void printNotice(const Notice& notice) {
  printMessage(notice.kind == Notice::Kind::Failure ? "error" : "note", notice.text);
}

/// Shows a job's progress while it exists: a bar on a terminal, else a line now and then.
class ProgressBar {
 public:
  explicit ProgressBar(const Pipeline& pipeline);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

 private:
  std::jthread thread_;
};

}  // namespace vidette::cli

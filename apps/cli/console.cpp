#include "console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <format>

#include "error_stream.hpp"

namespace vidette::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

bool quiet = false;
bool dated = false;

bool onTerminal() {
  return isatty(STDERR_FILENO) != 0;
}

/// One write each, so that the bar and a message never mix.
void overwriteLine(const std::string& text) {
  writeToLog((onTerminal() ? "\r\x1b[K" : "") + text);
}

std::string clockTime(double seconds) {
  const auto whole = static_cast<long>(std::min(seconds, 1e8));
  if (whole < 3600) return std::format("{}:{:02}", whole / 60, whole % 60);
  return std::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string describe(const Progress& now, const Progress& first, double seconds) {
  std::string text = std::format("{:3.0f}%  {} frames  {:.1f} fps", now.fraction * 100, now.frames,
                                 static_cast<double>(now.frames - first.frames) / seconds);
  if (now.fraction > first.fraction) {
    text +=
        "  " + clockTime(seconds * (1 - now.fraction) / (now.fraction - first.fraction)) + " left";
  }
  return text;
}

std::string describe(const std::vector<SourceStatus>& sources, const Progress& now) {
  double rate = 0;
  for (const SourceStatus& source : sources) rate += source.framesPerSecond;
  return std::format("{} of {} online  {} frames  {:.1f} fps",
                     std::ranges::count(sources, true, &SourceStatus::online), sources.size(),
                     now.frames, rate);
}

std::string withBar(const std::string& text, double fraction) {
  winsize window{};
  const int columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
  const int width = std::min(columns - 50, 30);
  if (width < 5) return text.substr(0, columns - 1);
  const int filled = static_cast<int>(fraction * width);
  return "[" + std::string(filled, '#') + std::string(width - filled, '-') + "] " + text;
}

void showProgress(const std::stop_token& stop, const Pipeline& pipeline) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  Progress first;  // Rates count from the first frame, after the model has loaded.
  Clock::time_point start;
  Clock::time_point lastLine;
  while (!quiet && !never.wait_for(lock, stop, 200ms, [&] { return stop.stop_requested(); })) {
    if (isLogStalled()) continue;
    const Progress progress = pipeline.progress();
    const Clock::time_point now = Clock::now();
    if (first.frames == 0) {
      first = progress;
      start = lastLine = now;
      continue;
    }
    const std::string text =
        describe(progress, first, std::chrono::duration<double>(now - start).count());
    if (progress.live) {
      // A log that runs for months has no use for it.
      if (onTerminal()) overwriteLine(describe(pipeline.sources(), progress));
    } else if (onTerminal()) {
      overwriteLine(withBar(text, progress.fraction));
    } else if (now - lastLine >= 10s) {
      overwriteLine(text + "\n");
      lastLine = now;
    }
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return result;
}

void beQuiet() {
  quiet = true;
}

bool isQuiet() {
  return quiet;
}

void beVerbose(int level) {
  setenv("GST_DEBUG", level > 1 ? "2,vdt*:5" : "vdt*:4", 0);
  if (!onTerminal()) setenv("GST_DEBUG_NO_COLOR", "1", 0);
  dateMessages();
}

void dateMessages() {
  dated = true;
}

void printMessage(std::string_view kind, std::string_view text) {
  if (quiet && kind == "note") return;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const std::string time = dated ? std::format("{:%FT%T}Z ", now) : "";
  overwriteLine(std::format("{}{}: {}\n", time, kind, printable(text)));
}

ProgressBar::ProgressBar(const Pipeline& pipeline) : thread_(showProgress, std::cref(pipeline)) {}

ProgressBar::~ProgressBar() {
  thread_.request_stop();
  thread_.join();
  overwriteLine("");
}

}  // namespace vidette::cli

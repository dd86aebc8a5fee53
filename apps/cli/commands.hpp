#pragma once

#include <functional>
#include <string>

#include "vidette/job.hpp"
#include "vidette/model_tools.hpp"
#include "vidette/tools.hpp"

// Each command returns the exit status, or throws.

namespace vidette::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;
inline constexpr int kWrongUsage = 2;

struct RunOptions {
  bool profile = false;
  bool check = false;
  double seconds = 0;     ///< 0 is no limit, here and below.
  std::string jobFile{};  ///< To read again on SIGHUP.
};

struct ServeJob {
  std::vector<std::string> files;
  std::string address = "8554";
  double seconds = 0;
};

struct MonitorJob {
  double everySeconds = 1;
  std::string metrics;
  double seconds = 0;
};

int run(const Job& job, const RunOptions& options);
int drawPreview(const PreviewJob& job);
int serveFiles(const ServeJob& job);
int monitor(const MonitorJob& job);
int demo(const std::string& folder);
int writeSample(const std::string& file);
int track(const TrackJob& job);
int doctor();

int list();
int pull(const std::vector<std::string>& names);
int convert(const std::string& checkpoint, const std::string& folder);
int inspect(const InspectJob& job);
int compile(const CompileJob& job);
int bench(const BenchJob& job);
int evaluate(const EvalJob& job);

/// The command that the arguments ask for. For help or wrong usage, it has printed that already.
std::function<int()> parseArguments(int count, char** arguments);

}  // namespace vidette::cli

// Ray is driven from Python, so this hands the job to vidette.cluster.

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "options.hpp"

namespace vidette::cli {
namespace {

struct ClusterArguments {
  std::string address;
  std::string state = ".vidette-cluster";
  int cores = 1;
  double gpus = 0;
  int cameras = 4;
};

void addPackageToPythonPath() {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  std::string path = program.parent_path().parent_path() / "share/vidette/python";
  if (const char* others = std::getenv("PYTHONPATH")) path += std::string(":") + others;
  setenv("PYTHONPATH", path.c_str(), 1);
}

int runOnCluster(const ClusterArguments& given, const Job& job, const RunOptions& options) {
  if (options.profile) throw UsageError("--profile cannot be used with a cluster");
  if (options.check) return run(job, options);
  // Not as an argument, where every user could read its passwords.
  const std::string text = toJson(job);
  const int file = memfd_create("job", 0);
  if (write(file, text.data(), text.size()) != std::ssize(text) || lseek(file, 0, SEEK_SET) != 0)
    throw Error(std::string("cannot pass the job to the cluster process: ") + std::strerror(errno));
  addPackageToPythonPath();
  const char* chosen = std::getenv("VIDETTE_PYTHON");
  const char* python = chosen != nullptr                   ? chosen
                       : access(VIDETTE_PYTHON, X_OK) == 0 ? VIDETTE_PYTHON
                                                           : "python3";
  execlp(python, python, "-P", "-m", "vidette.cluster", std::to_string(file).c_str(),
         given.address.c_str(), given.state.c_str(), std::to_string(given.cores).c_str(),
         std::to_string(given.gpus).c_str(), std::to_string(given.cameras).c_str(),
         std::to_string(options.seconds).c_str(), nullptr);
  throw Error(std::string("cannot start ") + python + ": " + std::strerror(errno));
}

}  // namespace

void addCluster(CLI::App& parent, Command& command) {
  const auto given = std::make_shared<ClusterArguments>();
  CLI::App& app = *parent.add_subcommand("cluster", "Work on many machines, with Ray")
                       ->require_subcommand(1)
                       ->add_subcommand("run", "Spread an archive or cameras over a Ray cluster");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return app.add_option(name, value, help)->type_name(type)->group("Cluster");
  };
  add("--address", given->address, "HOST:PORT|auto",
      "Address of the Ray head node (default: start one on this machine)");
  add("--state", given->state, "DIR",
      "Folder that records which files are finished (default: .vidette-cluster)");
  add("--cores", given->cores, "N", "CPU cores per worker (default: 1)")
      ->check(CLI::Range(1, 256).description(""));
  add("--gpus", given->gpus, "X", "GPUs per worker; may be a fraction (default: 0)")
      ->check(CLI::Range(0.0, 64.0).description(""));
  add("--cameras-per-worker", given->cameras, "N", "Cameras per worker (default: 4)")
      ->check(CLI::Range(1, 256).description(""));
  addJobOptions(app, command, [given](const Job& job, const RunOptions& options) {
    return runOnCluster(*given, job, options);
  });
}

}  // namespace vidette::cli

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include "commands.hpp"
#include "console.hpp"
#include "error_stream.hpp"

namespace {

/// A model's workers outlast its job only if it has hung.
bool hasHungModel() {
  std::error_code absent;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", absent)) {
    std::string name;
    if (std::ifstream(thread.path() / "comm") >> name && name == "vdt-worker") return true;
  }
  return false;
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  using namespace vidette;
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe ends the job in good order instead.
  // Else the next file to be opened would be taken for a closed standard stream.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  int status = cli::kFailure;
  try {
    status = cli::parseArguments(count, arguments)();
  } catch (const UsageError& error) {
    cli::printMessage("error", error.what());
    status = cli::kWrongUsage;
  } catch (const std::system_error& error) {
    // This is all that std::thread says.
    const bool noThread = error.code() == std::errc::resource_unavailable_try_again;
    cli::printMessage("error",
                      std::string(noThread ? "cannot start a thread: " : "") + error.what());
  } catch (const std::exception& error) {
    cli::printMessage("error", error.what());
  }
  cli::flushLog();
  if (hasHungModel()) {
    // Its runtime's threads would crash while their statics are destroyed.
    std::cout.flush();
    std::fflush(nullptr);
    _exit(status);
  }
  return status;
}

#include <csignal>
#include <exception>

#include "commands.hpp"
#include "console.hpp"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  using namespace vidette;
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe ends the job in good order instead.
  try {
    return cli::parseArguments(count, arguments)();
  } catch (const UsageError& error) {
    cli::printMessage("error", error.what());
    return cli::kWrongUsage;
  } catch (const std::exception& error) {
    cli::printMessage("error", error.what());
    return cli::kFailure;
  }
}

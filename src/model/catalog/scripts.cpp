#include "model/catalog/scripts.hpp"

#include <glib.h>

#include <optional>

#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {

namespace {

const char* pythonProgram(bool needsPackages) {
  if (const char* chosen = g_getenv("VIDETTE_PYTHON")) return chosen;
  // The build's Python has the packages, also where its environment is not active.
  return needsPackages && g_file_test(VIDETTE_PYTHON, G_FILE_TEST_IS_EXECUTABLE) ? VIDETTE_PYTHON
                                                                                 : "python3";
}

/// Nothing if it fails.
std::optional<std::string> runPython(const std::vector<std::string>& arguments, bool needsPackages,
                                     bool quiet) {
  std::vector<const char*> command{pythonProgram(needsPackages), "-B"};
  for (const std::string& argument : arguments) command.push_back(argument.c_str());
  command.push_back(nullptr);
  char* text = nullptr;
  int status = 0;
  const bool started =
      g_spawn_sync(
          nullptr, const_cast<char**>(command.data()), nullptr,
          static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | (quiet ? G_SPAWN_STDERR_TO_DEV_NULL : 0)),
          nullptr, nullptr, &text, nullptr, &status, nullptr) != 0;
  const Owned<char, g_free> output(text);
  if (!started) fail("this needs ", command.front(), ", which is not on PATH");
  return status == 0 ? std::optional(std::string(trim(output.get()))) : std::nullopt;
}

}  // namespace

std::string runExportScript(const std::string& script, std::vector<std::string> arguments,
                            bool quiet) {
  arguments.insert(arguments.begin(), dataFolder() / "export" / script);
  const std::optional<std::string> output = runPython(arguments, quiet, quiet);
  if (!output && quiet) fail(script, " failed; it needs python3 with the package onnx");
  if (!output) fail("the export failed: see the messages of ", script, " above");
  return *output;
}

void installPackages(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), {"-m", "pip", "install", "--quiet", "--no-compile",
                                       "--no-warn-conflicts", "--root-user-action=ignore",
                                       "--disable-pip-version-check", "--target", folder});
  if (!runPython(arguments, true, false)) fail("pip failed: see its messages above");
}

}  // namespace vidette

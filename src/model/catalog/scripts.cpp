#include "model/catalog/scripts.hpp"

#include <glib.h>

#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {

std::string runExportScript(const std::string& script, const std::vector<std::string>& arguments,
                            bool quiet) {
  const std::filesystem::path program = dataFolder() / "export" / script;
  // The build's Python has the packages, also where its environment is not active.
  const bool hasOwn = quiet && g_file_test(VIDETTE_PYTHON, G_FILE_TEST_IS_EXECUTABLE);
  std::vector<const char*> command{hasOwn ? VIDETTE_PYTHON : "python3", "-B", program.c_str()};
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
  if (!started) fail("exporting a model needs python3, which is not on PATH");
  if (status != 0 && quiet) fail(script, " failed; it needs python3 with the package onnx");
  if (status != 0) fail("the export failed: see the messages of ", script, " above");
  return std::string(trim(output.get()));
}

}  // namespace vidette

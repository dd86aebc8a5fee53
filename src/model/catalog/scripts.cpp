#include "model/catalog/scripts.hpp"

#include <glib.h>

#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/owned.hpp"
#include "core/text.hpp"

namespace vidette {

std::string runExportScript(const std::string& script, const std::vector<std::string>& arguments) {
  const std::filesystem::path program = dataFolder() / "export" / script;
  std::vector<const char*> command{"python3", "-B", program.c_str()};
  for (const std::string& argument : arguments) command.push_back(argument.c_str());
  command.push_back(nullptr);
  char* text = nullptr;
  int status = 0;
  const bool started =
      g_spawn_sync(nullptr, const_cast<char**>(command.data()), nullptr, G_SPAWN_SEARCH_PATH,
                   nullptr, nullptr, &text, nullptr, &status, nullptr) != 0;
  const Owned<char, g_free> output(text);
  if (!started) fail("exporting a model needs python3, which is not on PATH");
  if (status != 0) fail("the export failed: see the messages of ", script, " above");
  return std::string(trim(output.get()));
}

}  // namespace vidette

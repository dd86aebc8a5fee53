// libFuzzer's entry. VIDETTE_FUZZ names the parsers.

#include <glib.h>

#include <cstdint>

#include "fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int LLVMFuzzerTestOneInput(
    const std::uint8_t* bytes, std::size_t size) {
  static const vidette::test::Parser& parse = vidette::test::parsers().at(g_getenv("VIDETTE_FUZZ"));
  parse({bytes, bytes + size});
  return 0;
}

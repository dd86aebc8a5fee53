#include "fuzz/parsers.hpp"
#include "support/basics.hpp"
#include "util/text_file.hpp"

namespace vidette::test {
namespace {

// The corpus has what the fuzzers start from, and all that they have found.
TEST(Parsers, TakeOrRefuseAllOfTheCorpus) {
  for (const auto& [name, parse] : parsers()) {
    for (const auto& file :
         std::filesystem::directory_iterator(VIDETTE_TEST_SOURCE "/fuzz/corpus/" + name))
      EXPECT_NO_THROW(parse(readStart(file, file.file_size()))) << file;
  }
}

}  // namespace
}  // namespace vidette::test

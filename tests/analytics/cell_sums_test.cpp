#include "analytics/cell_sums.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <random>

namespace vidette::test {
namespace {

TEST(CellSums, AgreeWithAPlainLoopOnEveryInstructionSet) {
  std::minstd_rand noise(testing::UnitTest::GetInstance()->random_seed() + 1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (std::size_t runs = 0; runs < 40; ++runs) {
      std::vector<std::uint8_t> row(8 * runs);
      std::vector<std::uint64_t> sums(runs, 5);
      std::vector<std::uint64_t> expected = sums;
      for (std::size_t i = 0; i < row.size(); ++i) expected[i / 8] += row[i] = noise();
      addRunsOfEight(row.data(), runs, sums.data());
      EXPECT_EQ(sums, expected) << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace vidette::test

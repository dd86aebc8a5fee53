// Highway compiles this file once for each instruction set.

#include "analytics/cell_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "analytics/cell_sums.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vidette::HWY_NAMESPACE {
namespace {

void addRuns(const std::uint8_t* row, std::size_t runs, std::uint64_t* sums) {
  std::size_t run = 0;
#if HWY_TARGET != HWY_SCALAR
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint64_t> wide;
  const hn::Repartition<std::uint8_t, decltype(wide)> bytes;
  for (; run + hn::Lanes(wide) <= runs; run += hn::Lanes(wide))
    hn::StoreU(hn::Add(hn::LoadU(wide, sums + run), hn::SumsOf8(hn::LoadU(bytes, row + 8 * run))),
               wide, sums + run);
#endif
  for (std::size_t i = 8 * run; i < 8 * runs; ++i) sums[i / 8] += row[i];
}

}  // namespace
}  // namespace vidette::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vidette {

HWY_EXPORT(addRuns);

void addRunsOfEight(const std::uint8_t* row, std::size_t runs, std::uint64_t* sums) {
  HWY_DYNAMIC_DISPATCH(addRuns)(row, runs, sums);
}

}  // namespace vidette
#endif

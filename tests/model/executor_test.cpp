#include <future>

#include "job/model_instances.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

using namespace std::chrono_literals;

std::shared_ptr<Executor> load(Stage options, const std::string& id = "") {
  options.model = tinyModel(options.model);
  return acquireExecutor(id, {options}, [](const std::string&) {});
}

std::future<Executor::Result> submit(
    Executor::Source& source, RgbPicture& picture, const std::function<void()>& onDone = [] {}) {
  const auto promise = std::make_shared<std::promise<Executor::Result>>();
  source.submit({Sample::of(source.model().info, picture.view(), Rect::of(picture.view().size)),
                 nullptr, [=](Executor::Result result) {
                   onDone();
                   promise->set_value(std::move(result));
                 }});
  return promise->get_future();
}

RgbPicture withRed(Size size, const Rect& red) {
  RgbPicture picture(size);
  picture.paint(red, {255, 0, 0});
  return picture;
}

TEST(Executor, ABatchOfThreeSizesEqualsEachFrameAlone) {
  std::vector pictures{withRed({1000, 483}, {100, 0, 300, 200}),
                       withRed({64, 200}, {8, 50, 30, 150}), withRed({128, 128}, {1, 2, 3, 4})};
  Executor::Source alone(load({.model = "finder"}));
  for (const char* model : {"finder", "finder_batch4"}) {
    const auto executor =
        load({.model = model, .workers = 1, .batchSize = 4, .batchTimeoutMs = 10000});
    Executor::Source source(executor);
    // Twice, in another order, so that each item's padding must be written anew.
    for (int round = 1; round <= 2; ++round, std::ranges::reverse(pictures)) {
      std::vector<std::future<Executor::Result>> results(pictures.size());
      for (std::size_t i = 0; i < pictures.size(); ++i) results[i] = submit(source, pictures[i]);
      source.hurry();
      for (std::size_t i = 0; i < pictures.size(); ++i) {
        const Scene scene = results[i].get().scene;
        ASSERT_EQ(scene.objects.size(), 1);
        EXPECT_EQ(scene.objects[0].box, submit(alone, pictures[i]).get().scene.objects.at(0).box);
      }
      EXPECT_EQ(executor->clocks().inference.read().calls, round);
    }
  }
}

TEST(Executor, APartialBatchGoesAtTheTimeout) {
  RgbPicture picture = withRed({128, 128}, {10, 20, 30, 40});
  Executor::Source source(load({.model = "finder_batch4", .batchTimeoutMs = 100}));
  const auto start = std::chrono::steady_clock::now();
  EXPECT_THAT(submit(source, picture).get().scene.objects.at(0).box, near({10, 20, 30, 40}));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 100ms);
}

TEST(Executor, ServesSourcesInTurn) {
  RgbPicture picture({16, 16});
  const auto executor = load({.model = "finder_slow", .workers = 1, .threads = 1});
  Executor::Source greedy(executor);
  Executor::Source modest(executor);
  std::string order;
  std::future<Executor::Result> last;
  for (int i = 0; i < 7; ++i) last = submit(greedy, picture, [&] { order += 'g'; });
  for (int i = 0; i < 3; ++i) submit(modest, picture, [&] { order += 'm'; });
  last.get();
  EXPECT_THAT(order, HasSubstr("mgmgm"));
}

TEST(Executor, CancellingSilencesOnlyThatSourcesEarlierTasks) {
  RgbPicture picture({16, 16});
  const auto executor = load({.model = "finder_slow", .workers = 1, .threads = 1});
  Executor::Source cancelled(executor);
  Executor::Source other(executor);
  std::atomic<int> stale = 0;
  for (int i = 0; i < 5; ++i) submit(cancelled, picture, [&] { ++stale; });
  auto kept = submit(other, picture);
  std::this_thread::sleep_for(5ms);  // So that one is running.
  cancelled.cancel();
  const int before = stale;
  EXPECT_FALSE(submit(cancelled, picture).get().error);
  EXPECT_FALSE(kept.get().error);
  EXPECT_EQ(stale, before);
  EXPECT_EQ(cancelled.unfinished(), 0);
}

TEST(Instances, OneIdIsOneExecutorWithOneSetOfSettings) {
  auto first = load({.model = "finder"}, "shared");
  EXPECT_EQ(load({.model = "../models/finder"}, "shared"), first);
  EXPECT_NE(load({.model = "finder"}), first);
  EXPECT_THAT(
      errorOf([] { load({.model = "finder", .confidence = 0.5F, .batchSize = 2}, "shared"); }),
      HasSubstr("'shared' is already in use with a different confidence-threshold, batch-size"));
  first.reset();
  EXPECT_TRUE(load({.model = "meter"}, "shared"));
}

}  // namespace
}  // namespace vidette::test

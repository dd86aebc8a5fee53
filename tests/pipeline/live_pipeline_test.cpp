#include <future>
#include <map>
#include <thread>

#include "support/harness.hpp"
#include "util/fail.hpp"
#include "vidette/monitor.hpp"
#include "vidette/pipeline.hpp"
#include "vidette/rtsp_server.hpp"

namespace vidette::test {
namespace {

/// A job that is kept open, and a camera that shows a red rectangle.
class LivePipeline : public testing::Test {
 protected:
  LivePipeline() {
    pipeline.onResult([this](const Result& result) {
      const std::scoped_lock lock(mutex_);
      if (!result.scene.objects.empty()) latest_[result.scene.source] = result.scene;
    });
    running = std::async(std::launch::async, [this] { return pipeline.run(); });
  }

  ~LivePipeline() override { pipeline.stop(); }

  template <typename Condition>
  static bool eventually(const Condition& holds) {
    for (int tries = 0; tries < 6000; ++tries) {
      if (holds()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return false;
  }

  Scene nextOf(const std::string& id) {
    std::unique_lock lock(mutex_);
    latest_.erase(id);
    lock.unlock();
    EXPECT_TRUE(eventually([&] {
      const std::scoped_lock looking(mutex_);
      return latest_.contains(id);
    })) << id;
    lock.lock();
    return latest_[id];
  }

  static constexpr Rect kRed{16, 24, 48, 32};

 private:
  std::mutex mutex_;
  std::map<std::string, Scene> latest_;

 protected:
  RtspServer server{"0"};
  std::jthread camera{[this](const std::stop_token& stop) {
    RgbPicture picture({96, 80});
    picture.paint(kRed, {255, 0, 0});
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(20)))
      server.push("own/frames", {picture.bytes.data(), {96, 80}});
  }};
  Pipeline pipeline{
      {.stages = {{.model = tinyModel("finder"), .backend = "onnxruntime"}}, .keepOpen = true}};
  std::future<Summary> running;
};

TEST_F(LivePipeline, SourcesComeAndGoWhileItRuns) {
  const Source gate{.location = server.url("own/frames"), .id = "gate"};
  pipeline.add(gate);
  EXPECT_THAT(errorOf([&] { pipeline.add(gate); }), HasSubstr("is running"));
  EXPECT_THAT(nextOf("gate").objects.at(0).box, near(kRed.box(), 2));
  const SourceStatus status = pipeline.sources().at(0);
  EXPECT_TRUE(status.online && status.frameAgeSeconds && pipeline.progress().live);

  EXPECT_FALSE(pipeline.remove("yard"));
  EXPECT_TRUE(pipeline.remove("gate"));
  EXPECT_TRUE(pipeline.sources().empty());
  pipeline.add(gate);
  pipeline.add({.location = "absent.mp4"});
  ASSERT_TRUE(eventually([&] { return pipeline.sources().at(0).online; }));
  pipeline.stop();
  const Summary summary = running.get();
  EXPECT_EQ(summary.inputs, 3);
  EXPECT_EQ(summary.failedInputs, 1);
  EXPECT_THAT(errorOf([&] { pipeline.add(gate); }), HasSubstr("has ended"));
}

TEST_F(LivePipeline, TwoHundredCamerasLeaveNothingBehind) {
  constexpr int kAtOnce = 10;
  ResourceMonitor monitor;
  const auto rounds = [&](int count) {
    for (int round = 0; round < count; ++round) {
      for (int i = 0; i < kAtOnce; ++i)
        pipeline.add({.location = server.url("own/frames"), .id = concat(i)});
      // Some are removed as they start, and some in full flow.
      if (round % 2 == 0) nextOf("0");
      std::this_thread::sleep_for(std::chrono::milliseconds(7 * round));
      for (int i = 0; i < kAtOnce; ++i) EXPECT_TRUE(pipeline.remove(concat(i)));
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
  };
  pipeline.add({.location = server.url("own/frames"), .id = "steady"});
  rounds(5);
  const ResourceReading warm = monitor.read();
  rounds(15);
  // A few come and go, where a leak would leave 150.
  EXPECT_TRUE(eventually([&] {
    const ResourceReading now = monitor.read();
    return now.processDescriptors <= warm.processDescriptors.value_or(0) + 8 &&
           now.processThreads <= warm.processThreads.value_or(0) + 8;
  })) << toJson(warm)
      << toJson(monitor.read());
#ifndef __SANITIZE_ADDRESS__
  EXPECT_LT(monitor.read().processMemoryBytes, warm.processMemoryBytes.value_or(0) + 32e6);
#endif
  EXPECT_EQ(nextOf("steady").generation, 0);
}

}  // namespace
}  // namespace vidette::test

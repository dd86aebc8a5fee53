#include <gst/app/gstappsink.h>

#include <random>

#include "gst/support/graph.hpp"
#include "support/harness.hpp"

namespace vidette::test {
namespace {

void expectOwnResult(const Scene& scene, float tolerance = 0.01F) {
  const auto index = static_cast<int>(scene.ptsNs.value_or(-1) / kFrameTime);
  ASSERT_EQ(scene.objects.size(), 1) << "frame " << index;
  EXPECT_THAT(scene.objects[0].box, near(redRectFor(index).box(), tolerance)) << "frame " << index;
}

/// A whole pipeline, whose description ends in an appsink.
class Launched {
 public:
  explicit Launched(const std::string& description)
      : pipeline(hold(gst_parse_launch(
            (description + " ! appsink name=out sync=false max-buffers=1").c_str(), nullptr))),
        sink_(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out")) {
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  }
  ~Launched() { gst_element_set_state(pipeline.get(), GST_STATE_NULL); }
  Launched(const Launched&) = delete;
  Launched& operator=(const Launched&) = delete;

  std::optional<Scene> next() {
    const SampleRef sample(
        gst_app_sink_try_pull_sample(GST_APP_SINK(sink_.get()), 60 * GST_SECOND));
    return sample ? sceneOf(gst_sample_get_buffer(sample.get())) : std::nullopt;
  }

  std::string error() const {
    const MessageRef message(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()),
                                                        60 * GST_SECOND, GST_MESSAGE_ERROR));
    return message ? textOf(message.get()) : "";
  }

  ElementRef pipeline;

 private:
  ElementRef sink_;
};

TEST(Infer, EachFrameGetsItsOwnResultFromManyWorkers) {
  for (const char* model : {"finder", "finder_batch4"}) {
    Harness harness(inferWith(model, "workers=4 batch-size=4"));
    harness.pushFrames(0, 43);
    const std::vector<BufferRef> buffers = harness.finish();
    ASSERT_EQ(buffers.size(), 43);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      EXPECT_EQ(sceneOn(buffers[i]).sequence, i);
      expectOwnResult(sceneOn(buffers[i]));
    }
  }
}

TEST(Infer, RepeatedAndBackwardTimestampsKeepTheirPlace) {
  Harness harness(inferWith("finder") + " ! vdttrack");
  const std::array order{0, 1, 1, 3, 2, 90000, 4};
  for (const int index : order) harness.pushFrames(index, 1);
  const std::vector<BufferRef> buffers = harness.finish();
  ASSERT_EQ(buffers.size(), order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    EXPECT_EQ(sceneOn(buffers[i]).ptsNs, order[i] * kFrameTime);
}

TEST(Infer, EventsStayBetweenTheirFrames) {
  Harness harness(inferWith("finder_slow"));
  std::atomic<guint> framesBefore = 0;
  addProbe(harness.get()->element, harness.get()->sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           [&](GstPadProbeInfo* info) {
             if (GST_EVENT_TYPE(info->data) == GST_EVENT_CUSTOM_DOWNSTREAM)
               framesBefore = gst_harness_buffers_received(harness.get());
             return GST_PAD_PROBE_OK;
           });
  harness.pushFrames(0, 2);
  harness.push(gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("mark")));
  harness.pushFrames(2, 2);
  harness.finish();
  EXPECT_EQ(framesBefore, 2);
}

TEST(Infer, ARotationTagThatAFlushOvertakesStillArrives) {
  Harness harness(inferWith("finder_slow") + " ! vdttrack");
  harness.pushFrames(0, 2);
  harness.push(
      gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
  harness.flush();
  harness.pushFrames(2, 1);
  EXPECT_EQ(sceneOn(harness.finish().back()).orientation, Orientation::Rotate90);
}

TEST(Infer, TheTrackerFillsInWhatTheIntervalSkips) {
  Harness harness(inferWith("finder", "inference-interval=3") + " ! vdttrack");
  harness.pushFrames(0, 16);
  const std::vector<BufferRef> buffers = harness.finish();
  for (std::size_t i = 0; i < 16; ++i) {
    const Scene scene = sceneOn(buffers.at(i));
    EXPECT_EQ(scene.inferred, i % 3 == 0);
    EXPECT_EQ(scene.objects.at(0).predicted, i % 3 != 0);
    EXPECT_EQ(scene.objects.at(0).trackingId, 1);
    if (i > 6) expectOwnResult(scene, 1.5F);
  }
}

TEST(Infer, FiftyFlushingSeeksNeverMisplaceAResult) {
  const TempFolder folder;
  Launched launched("vdtsource location=\"" + writeClip(folder, "clip.mkv", 60) + "\" ! " +
                    inferWith("finder", "batch-size=4"));
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  ASSERT_TRUE(launched.next());
  for (std::uint64_t seek = 1; seek <= 50; ++seek) {
    const auto target = static_cast<std::int64_t>(random() % 55 * kFrameTime);
    ASSERT_TRUE(gst_element_seek_simple(
        launched.pipeline.get(), GST_FORMAT_TIME,
        static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE), target));
    for (std::uint64_t i = 0; i <= seek % 3; ++i) {
      const Scene scene = launched.next().value_or(Scene{});
      ASSERT_EQ(scene.generation, seek);
      ASSERT_EQ(scene.sequence, i);
      ASSERT_EQ(scene.ptsNs, target + i * kFrameTime);
      expectOwnResult(scene, 1);
    }
  }
}

TEST(Infer, ALiveSourceSkipsInferenceButNoFrame) {
  Harness harness(inferWith("finder_slow", "overload=auto workers=1 threads=1"));
  gst_harness_set_live(harness.get(), TRUE);
  harness.pushFrames(0, 30);
  guint64 inferred = 0;
  const std::vector<BufferRef> buffers = harness.finish();
  for (const BufferRef& buffer : buffers) inferred += sceneOn(buffer).inferred ? 1 : 0;
  guint64 skipped = 0;
  gst_child_proxy_get(GST_CHILD_PROXY(harness.get()->element), "infer::skipped", &skipped, nullptr);
  EXPECT_EQ(buffers.size(), 30);
  EXPECT_GT(skipped, 0);
  EXPECT_EQ(inferred + skipped, 30);
}

TEST(Infer, ReportsItsDepth) {
  Harness harness(inferWith("finder", "workers=1 batch-size=3"));
  gst_harness_set_live(harness.get(), TRUE);
  EXPECT_EQ(gst_harness_query_latency(harness.get()), 6 * kFrameTime);
  const CapsRef caps(gst_caps_from_string(rgbCaps({128, 128}).c_str()));
  const QueryRef query(gst_query_new_allocation(caps.get(), TRUE));
  ASSERT_TRUE(gst_pad_peer_query(harness.get()->srcpad, query.get()));
  guint least = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &least, nullptr);
  EXPECT_EQ(least, 6);
}

TEST(Infer, AShortBufferIsABusError) {
  Harness harness(inferWith("finder"));
  EXPECT_EQ(harness.push(BufferRef(gst_buffer_new_allocate(nullptr, 10, nullptr))), GST_FLOW_ERROR);
  EXPECT_THAT(harness.messages(), HasSubstr("cannot map a buffer of 10 bytes"));
}

TEST(Infer, PropertiesAreFixedWhilePlaying) {
  Harness harness(inferWith("finder"));
  gst_child_proxy_set(GST_CHILD_PROXY(harness.get()->element), "infer::inference-interval", 5,
                      nullptr);
  EXPECT_THAT(harness.messages(GST_MESSAGE_WARNING),
              HasSubstr("inference-interval was not changed"));
}

TEST(Infer, RefusesBadSettingsBeforeTheFirstFrame) {
  EXPECT_THAT(Launched("videotestsrc ! vdtinfer").error(), HasSubstr("no model is set"));
  const std::string shared =
      " ! vdtdetect model-instance-id=one model=\"" + tinyModel("finder") + "\"";
  EXPECT_THAT(Launched("videotestsrc" + shared + shared + " nms-threshold=0.7").error(),
              HasSubstr("in use with a different nms-threshold"));
  EXPECT_EQ(Launched("videotestsrc pattern=red" + shared + shared)
                .next()
                .value_or(Scene{})
                .objects.size(),
            2);
}

}  // namespace
}  // namespace vidette::test

#include <map>

#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "support/harness.hpp"
#include "util/fail.hpp"

namespace vidette::test {
namespace {

constexpr int kMuxedFrames = 60;

std::string flatSource(const char* colour) {
  return concat(" videotestsrc pattern=", colour, " num-buffers=", kMuxedFrames,
                " ! video/x-raw,format=RGB,width=64,height=48 ! ");
}

/// How many frames with each label reach each sink.
std::map<std::string, int> labelsAtSinks(const std::string& description,
                                         const std::vector<std::string>& sinks) {
  std::mutex mutex;
  std::map<std::string, int> counts;
  const ElementRef pipeline = hold(gst_parse_launch(description.c_str(), nullptr));
  for (const std::string& name : sinks) {
    const ElementRef sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), name.c_str()));
    onBuffers(sink.get(), padOf(sink.get(), "sink").get(), [&, name](GstBuffer* buffer) {
      const Scene scene = sceneOf(buffer).value_or(Scene{});
      const std::scoped_lock lock(mutex);
      for (const Object& object : scene.objects) ++counts[name + ":" + object.label];
    });
  }
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  const MessageRef end(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), 60 * GST_SECOND,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return counts;
}

TEST(Mux, StreamsOnThreadsOfTheirOwnKeepTheirResults) {
  const std::vector<std::string> colours{"red", "green", "blue"};
  std::string description = "vdtstreammux name=mux ! " + inferWith("finder", "workers=3") +
                            " ! vdtstreamdemux name=demux";
  std::map<std::string, int> expected;
  for (std::size_t i = 0; i < colours.size(); ++i) {
    description += concat(flatSource(colours[i].c_str()), "mux.sink_", i, " demux.src_", i,
                          " ! queue ! fakesink async=false name=", colours[i]);
    expected[colours[i] + ":" + colours[i]] = kMuxedFrames;
  }
  EXPECT_EQ(labelsAtSinks(description, colours), expected);
}

TEST(Mux, ResultsOfTwoBranchesLandOnEveryFrame) {
  std::string description =
      flatSource("black") + "mux.sink vdtmetamux name=mux ! fakesink async=false name=out";
  for (const auto& [pad, colour] : {std::pair("data_0", "red"), {"data_1", "blue"}})
    description += concat(flatSource(colour), "vdtinfer model-instance-id=one model=\"",
                          tinyModel("finder"), "\" ! mux.", pad);
  const std::map<std::string, int> expected{{"out:red", kMuxedFrames}, {"out:blue", kMuxedFrames}};
  EXPECT_EQ(labelsAtSinks(description, {"out"}), expected);
}

}  // namespace
}  // namespace vidette::test

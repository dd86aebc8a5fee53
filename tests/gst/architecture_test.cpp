// What an application can add to inference, and the memory that inference offers upstream.

#include "vidette/architecture.hpp"

#include "support/harness.hpp"

namespace vidette::test {
namespace {

TEST(Architecture, ItsOwnPreprocessAndPostprocessRunInTheElementAndTheChain) {
  const Architecture swapped{
      .name = "Swapped",
      .modelInfo = R"({"input": {"resize": "stretch"}})",
      // What was red reaches the model as green.
      .preprocess =
          [](const Shape& /*shape*/, std::span<float> values) {
            std::ranges::rotate(values, values.end() - std::ssize(values) / 3);
          },
      .postprocess =
          [](std::span<const OwnedTensor> outputs, Size /*input*/, Scene& scene) {
            const std::vector<float> rows = toFloats(outputs[0]);
            Object& green = scene.objects.emplace_back();
            green.classId = 1;
            green.confidence = rows[16];
            green.box = {rows[1] - rows[7] / 2, rows[4] - rows[10] / 2, rows[7], rows[10]};
          }};
  registerArchitecture(swapped);
  EXPECT_THAT(errorOf([&] { registerArchitecture(swapped); }), testing::HasSubstr("already"));

  for (const std::string& elements : {inferWith("finder", "module=swapped"),
                                      "vdtpreprocess ! " + inferWith("finder") +
                                          " ! vdtpostprocess module=swapped ! video/x-raw"}) {
    Harness harness(elements, rgbCaps({256, 64}));
    harness.push(redFrame({256, 64}, {20, 10, 40, 30}, 0));
    const Scene scene = sceneOn(harness.finish().at(0));
    ASSERT_EQ(scene.objects.size(), 1) << elements;
    EXPECT_EQ(scene.objects[0].label, "green");
    EXPECT_THAT(scene.objects[0].box, near({20, 10, 40, 30}));
  }
}

TEST(Allocation, InferenceProposesAlignedMemoryAndRoomForItsQueue) {
  Harness harness(inferWith("finder", "workers=2"));
  const QueryRef query(gst_query_new_allocation(
      CapsRef(gst_caps_from_string(rgbCaps({128, 128}).c_str())).get(), TRUE));
  ASSERT_TRUE(gst_pad_peer_query(harness.get()->srcpad, query.get()));
  ASSERT_GT(gst_query_get_n_allocation_params(query.get()), 0);
  GstAllocationParams params;
  gst_query_parse_nth_allocation_param(query.get(), 0, nullptr, &params);
  EXPECT_GE(params.align, 63);
}

}  // namespace
}  // namespace vidette::test

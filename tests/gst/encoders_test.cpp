#include "support/harness.hpp"

namespace vidette::test {
namespace {

/// Makes an element known under a hardware encoder's name.
void standIn(const char* factory, const char* name) {
  const ElementRef real = hold(gst_element_factory_make(factory, nullptr));
  GTypeQuery sizes{};
  g_type_query(G_OBJECT_TYPE(real.get()), &sizes);
  gst_element_register(
      nullptr, name, GST_RANK_NONE,
      g_type_register_static_simple(sizes.type, name, sizes.class_size, nullptr,
                                    sizes.instance_size, nullptr, G_TYPE_FLAG_NONE));
}

std::string encoderOf(const std::string& description) {
  Harness harness(description);
  harness.pushFrames(0, 5);
  EXPECT_EQ(harness.finish().size(), 5);
  char* name = nullptr;
  g_object_get(ElementRef(gst_harness_find_element(harness.get(), "vdtencode")).get(), "encoder",
               &name, nullptr);
  return OwnedString(name).get();
}

TEST(Encoders, TheFirstHardwareThatWorksIsTaken) {
  standIn("identity", "nvh264enc");
  standIn("x264enc", "vah264enc");
  EXPECT_EQ(encoderOf("vdtencode"), "vah264enc");
  EXPECT_EQ(encoderOf("vdtencode hardware=false"), "x264enc");
  EXPECT_EQ(encoderOf("vdtencode codec=h265 hardware=false b-frames=2"), "libavcodec");
}

}  // namespace
}  // namespace vidette::test

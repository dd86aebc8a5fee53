#include "support/harness.hpp"
#include "util/fail.hpp"

namespace vidette::test {
namespace {

using Bytes = std::array<std::uint8_t, 3>;

/// A flat picture with padded rows and planes that start at odd offsets. The padding is noise.
BufferRef flatFrame(const std::string& caps, Bytes components) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, CapsRef(gst_caps_from_string(caps.c_str())).get());
  gsize size = 0;
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&info); ++plane) {
    info.stride[plane] += 37;
    info.offset[plane] = size + 101;
    size = info.offset[plane] + static_cast<gsize>(info.stride[plane]) * info.height;
  }
  std::vector<std::uint8_t> bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::uint8_t>(i * 97);
  for (guint i = 0; i < std::min(GST_VIDEO_INFO_N_COMPONENTS(&info), 3U); ++i) {
    for (int y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(&info, i); ++y) {
      for (int x = 0; x < GST_VIDEO_INFO_COMP_WIDTH(&info, i); ++x) {
        const int inPlane =
            y * GST_VIDEO_INFO_COMP_STRIDE(&info, i) + x * GST_VIDEO_INFO_COMP_PSTRIDE(&info, i);
        bytes[GST_VIDEO_INFO_COMP_OFFSET(&info, i) + inPlane] = components[i];
      }
    }
  }
  BufferRef buffer(gst_buffer_new_memdup(bytes.data(), size));
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                 GST_VIDEO_INFO_FORMAT(&info), info.width, info.height,
                                 GST_VIDEO_INFO_N_PLANES(&info), info.offset, info.stride);
  return buffer;
}

void expectSeenAs(const std::string& fields, Bytes components, Bytes rgb) {
  const std::string caps = "video/x-raw,framerate=1/1," + fields;
  Harness harness(inferWith("meter"), caps);
  harness.push(flatFrame(caps, components));
  const Scene scene = sceneOn(harness.finish().at(0));
  ASSERT_EQ(scene.objects.size(), 3) << fields;
  for (const Object& object : scene.objects) {
    EXPECT_NEAR((object.confidence - 0.3) * 510, rgb.at(object.classId), 2)
        << fields << " " << object.label;
  }
}

// The 75% colour bars' magenta and cyan, from the standards' tables.
constexpr Bytes kMagenta{191, 0, 191};
constexpr Bytes kCyan{0, 191, 191};

TEST(Pixels, EveryFormatAtOddSizesWithPaddedPlanes) {
  for (const std::string size : {"width=641,height=481", "width=426,height=226"}) {
    for (const char* format :
         {"I420", "YV12", "NV12", "NV21", "Y42B", "Y444", "NV16", "NV24", "YUY2", "UYVY", "YVYU"}) {
      expectSeenAs(concat(size, ",colorimetry=bt601,format=", format), {131, 156, 44}, kCyan);
    }
    for (const char* format :
         {"RGB", "BGR", "RGBx", "BGRx", "xRGB", "xBGR", "RGBA", "BGRA", "ARGB", "ABGR", "GBR"}) {
      expectSeenAs(concat(size, ",format=", format), {10, 120, 230}, {10, 120, 230});
    }
    expectSeenAs(size + ",format=GRAY8", {77, 0, 0}, {77, 77, 77});
  }
}

TEST(Pixels, MatrixAndRangeComeFromTheCaps) {
  const std::string small = "format=NV12,width=64,height=64";
  expectSeenAs(small + ",colorimetry=bt601", {84, 184, 198}, kMagenta);
  expectSeenAs(small + ",colorimetry=bt709", {63, 193, 204}, kMagenta);
  expectSeenAs(small + ",colorimetry=(string)1:4:0:0", {79, 191, 208}, kMagenta);
  expectSeenAs(small + ",colorimetry=(string)1:0:0:0", {79, 191, 208}, kMagenta);
  expectSeenAs(small + ",colorimetry=(string)1:3:0:0", {54, 202, 215}, kMagenta);
}

TEST(Pixels, UntaggedVideoIsJudgedByItsSize) {
  expectSeenAs("format=I420,width=768,height=576", {84, 184, 198}, kMagenta);
  expectSeenAs("format=I420,width=1280,height=720", {63, 193, 204}, kMagenta);
  expectSeenAs("format=I420,width=1280,height=720,colorimetry=(string)2:0:0:0", {63, 193, 204},
               kMagenta);
}

}  // namespace
}  // namespace vidette::test

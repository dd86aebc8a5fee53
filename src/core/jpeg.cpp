#include "core/jpeg.hpp"

#include <turbojpeg.h>

#include "util/fail.hpp"

namespace vidette {

// GStreamer's encoder spends fifty times as long on negotiating as a thumbnail takes.
std::string encodeJpeg(std::span<const std::uint8_t> rgb, Size size) {
  constexpr int kQuality = 85;
  unsigned long length = tjBufSize(size.width, size.height, TJSAMP_420);
  std::string bytes(length, '\0');
  auto* target = reinterpret_cast<unsigned char*>(bytes.data());
  tjhandle encoder = tjInitCompress();
  const int status = tjCompress2(encoder, rgb.data(), size.width, 0, size.height, TJPF_RGB, &target,
                                 &length, TJSAMP_420, kQuality, TJFLAG_NOREALLOC);
  tjDestroy(encoder);
  if (status != 0) fail("cannot encode a JPEG of ", size.width, "x", size.height);
  return bytes.substr(0, length);
}

}  // namespace vidette

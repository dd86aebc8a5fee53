#include "gst/meta/sound_meta.hpp"

#include <array>

#include "gst/meta/value_meta.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

using SoundMeta = ValueMeta<SoundRecord>;

const GstMetaInfo* soundMetaInfo() {
  static std::array<const char*, 1> noTags{};  // So converters and resamplers keep it.
  static const GstMetaInfo* const kInfo = SoundMeta::registerAs(
      "VdtSoundMetaAPI", "VdtSoundMeta", noTags.data(), SoundMeta::carryOnCopy);
  return kInfo;
}

}  // namespace

SoundRecord soundRecordOf(GstBuffer* buffer) {
  const auto record = SoundMeta::get(buffer, soundMetaInfo());
  return record ? *record : SoundRecord{};
}

void setSoundRecord(BufferRef& buffer, SoundRecord record) {
  buffer.reset(gst_buffer_make_writable(buffer.release()));
  SoundMeta::set(buffer.get(), soundMetaInfo(),
                 std::make_shared<const SoundRecord>(std::move(record)));
}

std::vector<Scene> windowsOf(GstBuffer* buffer) {
  return soundRecordOf(buffer).windows;
}

}  // namespace vidette

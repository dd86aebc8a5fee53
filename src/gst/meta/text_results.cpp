#include "gst/meta/text_results.hpp"

#include <algorithm>

#include "core/record_reader.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {

BufferRef makeTextResult(SceneRecord record) {
  const std::string line = toJson(record.scene) + "\n";
  BufferRef buffer(gst_buffer_new_memdup(line.data(), line.size()));
  setSceneRecord(buffer.get(), std::move(record));
  return buffer;
}

std::vector<SceneRecord> TextResults::take(GstBuffer* buffer) {
  if (const auto own = sceneRecordOf(buffer)) return {*own};
  const std::size_t before = unfinished_.size();
  const std::size_t size = gst_buffer_get_size(buffer);
  unfinished_.resize(before + size);
  gst_buffer_extract(buffer, 0, unfinished_.data() + before, size);
  // A buffer with a time is a whole record. Those of a file end anywhere.
  if (GST_BUFFER_PTS_IS_VALID(buffer)) unfinished_ += '\n';
  std::replace(unfinished_.begin() + static_cast<std::ptrdiff_t>(before), unfinished_.end(), '\0',
               '\n');

  std::vector<SceneRecord> records;
  std::size_t start = 0;
  for (std::size_t end = unfinished_.find('\n', before); end != std::string::npos;
       end = unfinished_.find('\n', start)) {
    const std::string_view line = trim(std::string_view(unfinished_).substr(start, end - start));
    if (!line.empty())
      records.push_back({.scene = readRecord(line), .offeredToModel = true, .stored = true});
    start = end + 1;
  }
  unfinished_.erase(0, start);
  if (unfinished_.size() > 16 * kMebibyte) fail("a result record is longer than 16 MiB");
  return records;
}

}  // namespace vidette

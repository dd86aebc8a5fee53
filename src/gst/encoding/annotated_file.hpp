#pragma once

#include <optional>
#include <string>

#include "gst/support/graph.hpp"
#include "job/output_formats.hpp"
#include "outputs/output_file.hpp"

namespace vidette {

/// The end of a pipeline that encodes frames, and their sound, into a file.
class AnnotatedFile {
 public:
  /// The sound that goes into the file as it is. Any other is encoded anew.
  static constexpr const char* kKeptAudio = "audio/mpeg, mpegversion={2,4}";

  /// Adds its elements after `upstream`. A file already at the path stays until commit().
  /// `encoding` is for vdtencode.
  AnnotatedFile(GstElement* pipeline, GstElement* upstream, const std::string& path,
                const std::vector<Setting>& encoding);
  /// Removes what was written unless it was committed.
  ~AnnotatedFile();
  AnnotatedFile(const AnnotatedFile&) = delete;
  AnnotatedFile& operator=(const AnnotatedFile&) = delete;

  /// Call it before addAudio(). The video's tags are vdtoverlay's to leave out.
  void leaveOutSoundTags() { keepsSoundTags_ = false; }
  /// Takes the source's audio pad, or one that gives its decoded sound, before any data flows.
  void addAudio(GstPad* pad, bool decoded);
  /// Call it when the pipeline has stopped after its EOS.
  void commit();

 private:
  GstElement* pipeline_;
  std::string path_;
  std::string partialPath_;
  GstElement* writer_ = nullptr;
  bool keepsSoundTags_ = true;
  std::optional<OutputFile> claim_;  ///< Keeps other runs from the file.
};

}  // namespace vidette

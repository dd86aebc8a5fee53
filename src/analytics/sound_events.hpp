#pragma once

#include <map>

#include "core/sound_spec.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Joins the results of one model's overlapping windows into events on the stream's timeline.
class SoundEvents {
 public:
  explicit SoundEvents(const SoundSpec& spec);

  /// Takes each window in turn, with its words' times in samples from its start. Leaves in it the
  /// words that are its own, their text, and the sounds that have ended.
  /// `last` says that no window follows without a break.
  void update(Scene& window, bool last);

 private:
  void keepOwnWords(Scene& window, bool last);
  void followSounds(Scene& window, bool last);

  int rate_;
  std::int64_t overlapNs_;
  std::optional<std::int64_t> spokenUntilNs_;          ///< Unset for a first window.
  std::map<std::pair<int, std::string>, Event> open_;  ///< By class.
};

}  // namespace vidette

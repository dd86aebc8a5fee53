#include "analytics/sound_events.hpp"

#include <algorithm>

#include "core/timeline.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"

namespace vidette {

SoundEvents::SoundEvents(const SoundSpec& spec)
    : rate_(spec.rate), overlapNs_((spec.window - spec.hop()) * kSecondNs / spec.rate) {}

void SoundEvents::update(Scene& window, bool last) {
  keepOwnWords(window, last);
  followSounds(window, last);
  for (Event& event : window.events) {
    event.id = eventIdOf(
        window, concat(event.stage, "\n", event.type, "\n", event.label, "\n", event.startNs));
  }
}

// Two windows hear a word at slightly different times, so the border between them follows the
// words: the second starts where the first one's last word ended.
void SoundEvents::keepOwnWords(Scene& window, bool last) {
  const std::int64_t start = window.ptsNs.value_or(0);
  const std::int64_t end = start + window.durationNs.value_or(0);
  const std::int64_t from =
      spokenUntilNs_ ? std::max(*spokenUntilNs_, start + overlapNs_ / 4) : start;
  const std::int64_t until = last ? end + 1 : end - overlapNs_ / 2;
  spokenUntilNs_ = from;
  std::vector<Event> own;
  float sum = 0;
  for (Event& word : window.events) {
    word.startNs = start + word.startNs * kSecondNs / rate_;
    word.endNs = std::min(start + word.endNs * kSecondNs / rate_, end);
    const std::int64_t middle = word.startNs + (word.endNs - word.startNs) / 2;
    if (middle < from || middle >= until || word.startNs >= end) continue;
    spokenUntilNs_ = word.endNs;
    window.text += (own.empty() ? "" : " ") + word.label;
    sum += word.confidence;
    own.push_back(std::move(word));
  }
  if (!own.empty()) window.textConfidence = sum / static_cast<float>(own.size());
  window.events = std::move(own);
  if (last) spokenUntilNs_.reset();
}

void SoundEvents::followSounds(Scene& window, bool last) {
  const std::int64_t start = window.ptsNs.value_or(0);
  const std::int64_t end = start + window.durationNs.value_or(0);
  for (const Classification& heard : window.classifications) {
    const Event begun{.type = "sound",
                      .stage = heard.stage,
                      .label = heard.label,
                      .classId = heard.classId,
                      .startNs = start};
    Event& event = open_.try_emplace({heard.classId, heard.label}, begun).first->second;
    event.confidence = std::max(event.confidence, heard.confidence);
    event.endNs = end;
  }
  std::erase_if(open_, [&](const auto& entry) {
    // Windows may be shorter than the pause within a word.
    constexpr std::int64_t kPauseNs = kSecondNs / 10;
    const bool ended = last || (window.inferred && end - entry.second.endNs >= kPauseNs);
    if (ended) window.events.push_back(entry.second);
    return ended;
  });
}

}  // namespace vidette

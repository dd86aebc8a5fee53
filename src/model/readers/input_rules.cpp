// A model-info's `input.crop` and `input.audio`.

#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

constexpr Names<MelSpec::Filters, 3> kMelFilters{{{"tensorflow", MelSpec::Filters::TensorFlow},
                                                  {"torchaudio", MelSpec::Filters::Torchaudio},
                                                  {"librosa", MelSpec::Filters::Librosa}}};

void readFlag(const JsonValue& json, bool& flag) {
  if (json) flag = json.boolean();
}

MelSpec melFrom(const JsonValue& json, int rate) {
  json.allowOnly({"bands", "fft", "frame", "step", "low_hz", "high_hz", "filters", "power",
                  "centered", "decibels", "offset", "bands_first"});
  constexpr int kMaxFft = 16384;
  MelSpec mel;
  if (json["bands"]) mel.bands = json["bands"].integer(1, 1024);
  if (json["fft"]) mel.fft = json["fft"].integer(2, kMaxFft);
  if (mel.fft % 2 != 0) json["fft"].refuse("an even number");
  mel.frame =
      json["frame"] ? json["frame"].integer(2, mel.fft) : (json["fft"] ? mel.fft : mel.frame);
  if (json["step"]) mel.step = json["step"].integer(1, kMaxFft);
  if (json["low_hz"]) mel.lowHz = json["low_hz"].between(0, rate / 2.0);
  if (json["high_hz"]) mel.highHz = json["high_hz"].between(0, rate / 2.0);
  if (mel.highHz <= mel.lowHz) json["high_hz"].refuse("more than low_hz");
  if (json["filters"]) mel.filters = choice(json["filters"], kMelFilters);
  if (json["offset"]) mel.offset = json["offset"].between(1e-30, 1);
  readFlag(json["power"], mel.power);
  readFlag(json["centered"], mel.centered);
  readFlag(json["decibels"], mel.decibels);
  readFlag(json["bands_first"], mel.bandsFirst);
  return mel;
}

}  // namespace

void readCrop(const JsonValue& json, CropSpec& crop) {
  json.allowOnly({"align", "scale", "fill", "up"});
  if (json["align"]) crop.align = choice(json["align"], kAlignments);
  if (json["scale"]) crop.scale = json["scale"].between(0.1, 10);
  readFlag(json["fill"], crop.fill);
  if (!json["up"]) return;
  const std::vector<JsonValue> ends = json["up"].items();
  if (ends.size() != 2) json["up"].refuse("the indices of two keypoints");
  crop.upFrom = ends[0].integer(0, kMaxKeypoints);
  crop.upTo = ends[1].integer(0, kMaxKeypoints);
}

void readSound(const JsonValue& json, SoundSpec& sound) {
  json.allowOnly({"rate", "window_s", "overlap", "standardize", "mel"});
  if (json["rate"]) sound.rate = json["rate"].integer(1000, 192'000);
  if (json["window_s"]) sound.windowSeconds = json["window_s"].between(0.01, 60);
  if (json["overlap"]) sound.overlap = json["overlap"].between(0, 0.95);
  readFlag(json["standardize"], sound.standardize);
  if (json["mel"]) sound.mel = melFrom(json["mel"], sound.rate);
}

}  // namespace vidette

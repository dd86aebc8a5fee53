#pragma once

#include <filesystem>

#include "backends/backend.hpp"
#include "core/decoder_spec.hpp"
#include "core/sound_spec.hpp"
#include "model/description.hpp"
#include "model/options.hpp"

// Each reader offers what one kind of file says about a model.

namespace vidette {

/// Everything that the user's files, the files beside the model and the model itself say.
Description gatherFacts(const Network& network, const std::filesystem::path& file,
                        const ModelOptions& options);
/// The part of that which the user gave.
Description givenFacts(const ModelOptions& options);

/// Whether a JSON file is a model-info, and not something else that shares the model's name.
bool isModelInfo(const JsonValue& json);
/// Paths in it are relative to `folder`.
void readModelInfo(const JsonValue& json, const std::filesystem::path& folder, Description& facts);
/// Each changes what a model-info's `input.crop` or `input.audio` mentions.
void readCrop(const JsonValue& json, CropSpec& crop);
void readSound(const JsonValue& json, SoundSpec& sound);
/// Also loads the files that the settings name.
void readSettings(const Settings& settings, DecoderSpec& spec);
/// A model-info that states every fact that is known.
std::string writeModelInfo(const Description& facts);

bool isModelProc(const JsonValue& json);
/// DL Streamer's description of a model.
void readModelProc(const JsonValue& json, const std::filesystem::path& folder, Description& facts);

/// GStreamer's own .modelinfo.
void readGstModelInfo(const std::filesystem::path& path, Description& facts);

/// Reads config.json, and processor_config.json or preprocessor_config.json, from a folder, where
/// they exist.
void readHuggingFace(const std::filesystem::path& folder, Description& facts);

/// Reads the metadata that Ultralytics writes into every kind of export.
void readUltralytics(const JsonValue& metadata, Description& facts);
/// The same from an ONNX file, where each value is a Python literal.
void readUltralytics(const KeyValues& metadata, Description& facts);

/// Reads the standard metadata of a .tflite file, and the files that are packed into it.
void readTflite(const std::filesystem::path& path, Description& facts);
/// The names of those that LiteRT does not come with. Empty for a damaged file.
std::vector<std::string> customOperatorsOf(const std::filesystem::path& path);
/// The file itself or, if its signature names other inputs than its graph, a copy in the cache
/// without signatures. Some converters leave such a one, and LiteRT then fails.
std::filesystem::path withSoundSignatures(const std::filesystem::path& path);
/// Sets the tensors' quantisation and dynamic axes from the file: not every runtime tells them.
void readTfliteTensors(const std::filesystem::path& path, Network& network);

/// Reads a normalisation whose absent parts are 1/255, 0 and 1.
Normalization normalizationFrom(const JsonValue& scale, const JsonValue& mean,
                                const JsonValue& deviation);

}  // namespace vidette

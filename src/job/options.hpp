#pragma once

#include <array>

#include "job/option.hpp"
#include "vidette/job.hpp"

// Every option of a job. Flags, job files, checks, element properties, the schema, Python's types
// and the reference page all come from these rows.

namespace vidette {

// clang-format off
inline constexpr auto kStageOptions = std::to_array<Option<Stage>>({
    {.key = "model", .member = &Stage::model, .value = "NAME|FILE",
     .help = "Model to run: a file, a name from 'vidette models', or hf:OWNER/REPO",
     .form = Form::Model, .traits = kLoadsModel, .property = "model"},
    {.key = "model-info", .member = &Stage::modelInfo, .value = "FILE|JSON",
     .help = "JSON file or text that describes the model's preprocessing and outputs, if its own "
             "metadata does not. 'vidette inspect' can write one",
     .form = Form::Path, .traits = kLoadsModel | kOfDecoding, .property = "model-info"},
    {.key = "module", .member = &Stage::module, .value = "NAME",
     .help = "Decoder for the model's outputs, if it is not detected automatically: a model family "
             "such as yolov8, or a loadable module",
     .traits = kLoadsModel | kOfDecoding, .property = "module"},
    {.key = "settings", .member = &Stage::settings, .value = "FILE|JSON",
     .help = "JSON file or text with settings for the model's output decoder",
     .form = Form::Path, .traits = kLoadsModel | kOfDecoding, .property = "settings"},
    {.key = "labels", .member = &Stage::labels, .value = "FILE",
     .help = "Class names: a label file, or one of the built-in lists coco, coco-91 and voc",
     .form = Form::Path, .traits = kLoadsModel | kOfDecoding, .property = "labels"},
    {.key = "prompts", .member = &Stage::prompts, .value = "A,B",
     .help = "Text prompts that name the classes, like 'a dog,a ladder', for open-vocabulary "
             "models such as owlvit-base and siglip-base",
     .most = 1000, .traits = kLoadsModel | kOfDecoding, .property = "prompts"},
    {.key = "classes", .member = &Stage::classes, .value = "A,B",
     .help = "Keep only these classes, by name or id",
     .most = 1000, .traits = kLoadsModel | kOfDecoding | kLive, .property = "classes"},
    {.key = "confidence", .member = &Stage::confidence, .value = "X",
     .help = "Minimum confidence of a result, from 0 to 1 (0.25 for most models)",
     .most = 1, .traits = kLoadsModel | kOfDecoding | kLive, .property = "confidence-threshold"},
    {.key = "class-confidence", .member = &Stage::classConfidences, .value = "A=X,B=Y",
     .help = "Minimum confidence for individual classes, like person=0.5,car=0.15",
     .most = 1000, .property = "class-confidence"},
    {.key = "min-size", .member = &Stage::minSizes, .value = "N,A=N",
     .help = "Drop bounding boxes whose longer side is below this size, in pixels or percent of "
             "the frame height. 20,car=5% means 5% for cars and 20 pixels for other classes",
     .most = 1000, .property = "min-size"},
    {.key = "nms-threshold", .member = &Stage::nmsThreshold, .value = "X",
     .help = "IoU threshold for non-maximum suppression (NMS), from 0 to 1 (0.45 for most models)",
     .most = 1, .traits = kLoadsModel | kOfDecoding | kLive, .property = "nms-threshold"},
    {.key = "results", .member = &Stage::results, .value = "N",
     .help = "Maximum number of results per frame (0: no limit)",
     .most = 1000, .traits = kLoadsModel | kOfDecoding, .property = "results"},
    {.key = "alphabet", .member = &Stage::alphabet, .value = "TEXT",
     .help = "For text recognition (OCR): the allowed characters, like 0123456789",
     .traits = kLoadsModel | kOfDecoding, .property = "alphabet"},
    {.key = "pattern", .member = &Stage::pattern, .value = "REGEX",
     .help = "For text recognition (OCR): a regular expression that the whole text must match, "
             "like [A-Z]{2}[0-9]{4}",
     .traits = kLoadsModel | kOfDecoding, .property = "pattern"},
    {.key = "gallery", .member = &Stage::gallery, .value = "DIR",
     .help = "For embedding models: a folder of reference images, NAME.jpg or NAME/*.jpg. Each "
             "object is labelled with the NAME that it matches best",
     .form = Form::Path, .traits = kLoadsModel, .property = "gallery"},
    {.key = "on", .member = &Stage::objectClasses, .value = "A,B",
     .help = "For a chained model: run only on objects of these classes",
     .most = 1000, .traits = kOfSelection, .property = "object-class"},
    {.key = "refresh", .member = &Stage::refresh, .value = "N",
     .help = "For a chained model: reuse a track's result for this many frames before running on "
             "it again (0: keep the first result)",
     .most = 100'000, .property = "reclassify-interval"},
    {.key = "interval", .member = &Stage::interval, .value = "N",
     .help = "Run inference on every Nth frame. The tracker predicts the boxes in between",
     .least = 1, .most = 100'000, .traits = kOfSelection | kFirstStage,
     .property = "inference-interval"},
    {.key = "tiles", .member = &Stage::tiles, .value = "",
     .help = "Also run inference on overlapping tiles of a large frame, to find small objects",
     .traits = kFirstStage, .property = "tiles"},
    {.key = "tile-size", .member = &Stage::tileSize, .value = "PIXELS",
     .help = "Longer side of a tile, in pixels (0: chosen from the model's input size)",
     .most = 16384, .traits = kFirstStage, .property = "tile-size"},
    {.key = "motion", .member = &Stage::motion, .value = "",
     .help = "Run inference only on frames or tiles with motion. Objects that do not move keep "
             "their last boxes",
     .traits = kFirstStage, .property = "motion"},
    {.key = "input-shape", .member = &Stage::inputShape, .value = "auto|native|WxH",
     .help = "Model input size: auto (match the frame's aspect ratio if the model allows it), "
             "native (the model's own size), or WxH like 640x384",
     .traits = kLoadsModel, .property = "input-shape"},
    {.key = "batch-size", .member = &Stage::batchSize, .value = "N",
     .help = "Number of frames or object crops per inference batch",
     .least = 1, .most = 256, .traits = kLoadsModel, .property = "batch-size"},
    {.key = "batch-timeout", .member = &Stage::batchTimeoutMs, .value = "20ms",
     .help = "Maximum time to wait for a batch to fill",
     .form = Form::Milliseconds, .most = 10'000, .traits = kLoadsModel,
     .property = "batch-timeout"},
    {.key = "overload", .member = &Stage::overload, .value = "auto|wait|skip",
     .help = "What to do when inference cannot keep up: wait, or skip inference on some frames. "
             "auto skips for live sources and waits for files",
     .form = Form::Choice, .traits = kAllStages, .property = "overload"},
    {.key = "workers", .member = &Stage::workers, .value = "N",
     .help = "Number of inferences that run in parallel (0: chosen by a short benchmark)",
     .most = 256, .traits = kLoadsModel | kAllStages, .property = "workers"},
    {.key = "threads", .member = &Stage::threads, .value = "N",
     .help = "CPU threads per inference worker (0: chosen by a short benchmark)",
     .most = 256, .traits = kLoadsModel | kAllStages, .property = "threads"},
    {.key = "backend", .member = &Stage::backend, .value = "NAME",
     .help = "Inference runtime: auto, onnxruntime, openvino or litert",
     .traits = kLoadsModel | kAllStages, .property = "backend"},
    {.key = "device", .member = &Stage::device, .value = "NAME",
     .help = "Inference device: auto, cpu, gpu:0, npu, or an ONNX Runtime execution provider such "
             "as cuda. 'vidette devices' lists them",
     .traits = kLoadsModel | kAllStages, .property = "device"},
    {.key = "precision", .member = &Stage::precision, .value = "fp32|bf16|fp16",
     .help = "Floating-point precision of inference. 'vidette bench' compares the speed and "
             "results of each",
     .form = Form::Choice, .traits = kLoadsModel | kAllStages, .property = "precision"},
    {.key = "device-tensors", .member = &Stage::deviceTensors, .value = "",
     .help = "Keep raw output tensors in GPU memory until they are read",
     .traits = kLoadsModel | kOfDecoding, .property = "device-tensors"},
    {.key = "backend-options", .member = &Stage::backendOptions, .value = "KEY=VALUE",
     .help = "KEY=VALUE options to pass to the inference runtime",
     .form = Form::Repeated, .most = 1000, .traits = kLoadsModel | kAllStages,
     .property = "backend-options", .flag = "--backend-option"},
});

inline constexpr auto kSourceOptions = std::to_array<Option<Source>>({
    {.key = "location", .member = &Source::location, .value = "PATH",
     .help = "Input to read: a file, numbered images like frames/%06d.jpg, - for standard input, a "
             "URL, /dev/videoN, mic:[DEVICE] or a GStreamer pipeline fragment",
     .form = Form::Location, .property = "location", .flag = kNoFlag},
    {.key = "id", .member = &Source::id, .value = "NAME",
     .help = "Name of the source in results (default: its location, without credentials)",
     .property = "source-id", .flag = kNoFlag},
    {.key = "start-time", .member = &Source::startTime, .value = "TIME",
     .help = "Date and time of a file's first frame, like 2026-03-01T08:00:00Z, for clock times in "
             "tables and rules"},
    {.key = "video", .member = &Source::video, .value = "FILE",
     .help = "When the input is saved JSON records: their original video (default: the file named "
             "in the records)",
     .form = Form::Path},
    {.key = "only", .member = &Source::only, .value = "SOURCE",
     .help = "When the input is saved JSON records: read only those of the source with this id"},
    {.key = "fps", .member = &Source::framesPerSecond, .value = "N",
     .help = "Frame rate for input without timestamps. With it, a folder of images is read as one "
             "video",
     .least = 0.00001, .most = 10'000, .property = "fps"},
    {.key = "video-track", .member = &Source::videoTrack, .value = "N",
     .help = "Which video track of a file to read, counting from 1",
     .least = 1, .most = 1000, .property = "video-track"},
    {.key = "reader", .member = &Source::reader, .value = "auto|ffmpeg|gstreamer",
     .help = "Library that reads and decodes files. auto uses FFmpeg if it is installed",
     .form = Form::Choice, .property = "reader"},
    {.key = "video-decoder", .member = &Source::videoDecoder,
     .value = "auto|software|cuda|vaapi|vulkan",
     .help = "Video decoder. auto uses a hardware decoder if it is faster in a short test on the "
             "stream",
     .form = Form::Choice, .property = "video-decoder"},
    {.key = "sound", .member = &Source::sound, .value = "",
     .help = "Read the source's audio",
     .property = "sound", .flag = "--no-sound"},
    {.key = "timeout", .member = &Source::timeoutSeconds, .value = "5s",
     .help = "Reconnect a live source that sends no data for this long",
     .form = Form::Seconds, .least = 0.2, .most = 3600, .traits = kOfCameras,
     .property = "timeout"},
    {.key = "poll", .member = &Source::pollSeconds, .value = "1s",
     .help = "For a URL that returns a single image: fetch it at this interval",
     .form = Form::Seconds, .least = 0.01, .most = 86'400, .traits = kOfCameras,
     .property = "poll"},
    {.key = "ca", .member = &Source::caFile, .value = "FILE",
     .help = "For TLS: a PEM file with a CA certificate to trust",
     .form = Form::Path, .traits = kOfCameras, .property = "ca"},
    {.key = "fingerprint", .member = &Source::fingerprint, .value = "SHA256",
     .help = "For TLS: the SHA-256 fingerprint of a certificate to trust, such as a camera's "
             "self-signed one",
     .traits = kOfCameras, .property = "fingerprint"},
});

inline constexpr auto kOutputOptions = std::to_array<Option<Outputs>>({
    {.key = "json", .member = &Outputs::json, .value = "FILE|-",
     .help = "Write results as JSON Lines, one record per frame",
     .form = Form::Path, .traits = kTable},
    {.key = "csv", .member = &Outputs::csv, .value = "FILE|-",
     .help = "Write a CSV file with one row per object in each frame",
     .form = Form::Path, .traits = kTable},
    {.key = "mot", .member = &Outputs::mot, .value = "FILE|DIR",
     .help = "Write tracks in MOTChallenge format", .form = Form::Path},
    {.key = "refine", .member = &Outputs::refine, .value = "",
     .help = "Join broken tracks and fill short gaps in the MOT output (not for live sources)"},
    {.key = "out", .member = &Outputs::annotated, .value = "FILE|DIR|URL",
     .help = "Write the annotated video or image, or push the video to an rtsp:// or rtmp:// URL",
     .form = Form::Path},
    {.key = "serve", .member = &Outputs::serve, .value = "[HOST:]PORT/PATH",
     .help = "Start an RTSP server for the annotated video", .form = Form::Address},
    {.key = "codec", .member = &Outputs::codec, .value = "h264|h265|av1",
     .help = "Codec of the annotated video (default: h264)", .form = Form::Choice},
    {.key = "bitrate", .member = &Outputs::bitrate, .value = "KBIT/S",
     .help = "Bitrate of the annotated video, in kbit/s (0: constant quality)", .most = 2'048'000},
    {.key = "software-encoder", .member = &Outputs::softwareEncoder, .value = "",
     .help = "Encode on the CPU, even if a hardware encoder is available"},
    {.key = "publish", .member = &Outputs::publish, .value = "URL",
     .help = "Send JSON records to a broker, like mqtt://HOST/TOPIC (also kafka:// and redis://), "
             "or to an https:// webhook",
     .form = Form::Repeated, .most = 8},
    {.key = "events-only", .member = &Outputs::eventsOnly, .value = "",
     .help = "Write and publish only the records that have events"},
    {.key = "spool", .member = &Outputs::spool, .value = "DIR",
     .help = "Folder in which events are queued until the broker or webhook acknowledges them",
     .form = Form::Path},
    {.key = "events", .member = &Outputs::events, .value = "FILE|-",
     .help = "Write a CSV file with one row per event, such as a line crossing or a zone entry",
     .form = Form::Path, .traits = kTable},
    {.key = "counts", .member = &Outputs::counts, .value = "FILE|-",
     .help = "Write a CSV file of counts per time period, line or zone, direction and class",
     .form = Form::Path, .traits = kTable},
    {.key = "movements", .member = &Outputs::movements, .value = "FILE|-",
     .help = "Write a CSV file of zone-to-zone movement counts per time period and class",
     .form = Form::Path, .traits = kTable},
    {.key = "every", .member = &Outputs::everySeconds, .value = "60s|5m|1h",
     .help = "Length of each time period in counts, movements and the report (0: the whole input)",
     .form = Form::Seconds, .least = 0.1, .most = 366 * 86'400},
    {.key = "on-clock", .member = &Outputs::onClock, .value = "",
     .help = "Align a file's time periods to round clock times, like 08:00 and 08:15. Needs "
             "start-time"},
    {.key = "report", .member = &Outputs::report, .value = "FILE.html",
     .help = "Write an HTML report with counts, movements, speeds, a heat map and object paths",
     .form = Form::Path},
    {.key = "heatmap", .member = &Outputs::heatmap, .value = "FILE.png|DIR",
     .help = "Write a heat map image of where objects spent their time", .form = Form::Path},
    {.key = "export", .member = &Outputs::dataset, .value = "coco|yolo:DIR",
     .help = "Export frames and labels as a training dataset, like yolo:DIR or coco:DIR. "
             "Near-duplicate frames are skipped", .form = Form::Dataset},
    {.key = "clips", .member = &Outputs::clips, .value = "DIR",
     .help = "Save a video clip around each rule alert in this folder, without re-encoding",
     .form = Form::Path},
    {.key = "link", .member = &Outputs::link, .value = "URL",
     .help = "URL template for the link in each alert. {source}, {event}, {from} and {to} are "
             "filled in"},
    {.key = "tracks", .member = &Outputs::tracks, .value = "FILE|-",
     .help = "Write a CSV file with one row per track", .form = Form::Path, .traits = kTable},
    {.key = "snapshots", .member = &Outputs::snapshots, .value = "DIR",
     .help = "Save the best crop of each tracked object in this folder", .form = Form::Path},
    {.key = "blur", .member = &Outputs::blur, .value = "A,B",
     .help = "Blur objects of these classes in all video and image outputs",
     .most = 2000, .traits = kAddsUp},
    {.key = "pixelate", .member = &Outputs::pixelate, .value = "A,B",
     .help = "Pixelate objects of these classes in all video and image outputs",
     .most = 2000, .traits = kAddsUp},
    {.key = "hide-area", .member = &Outputs::hideAreas, .value = "x,y,x,y,...",
     .help = "Hide this polygon in all video and image outputs. Coordinates are pixels, or "
             "percentages like 50%",
     .form = Form::Polygons, .most = 64, .traits = kAddsUp},
    {.key = "contact-sheet", .member = &Outputs::contactSheet, .value = "FILE.jpg",
     .help = "Write a sheet of thumbnails from every input with the hidden regions outlined, to "
             "check blurring", .form = Form::Path},
    {.key = "mute", .member = &Outputs::mute, .value = "",
     .help = "Leave the audio out of the annotated video"},
    {.key = "draw", .member = &Outputs::draw, .value = "",
     .help = "Draw boxes and labels even when blur, pixelate or hide-area is set"},
    {.key = "bulk", .member = &Outputs::bulk, .value = "",
     .help = "Include masks, segmentation and depth maps, embeddings and tensors in the JSON "
             "records"},
    {.key = "show", .member = &Outputs::show, .value = "",
     .help = "Play the annotated video in a window"},
    {.key = "append", .member = &Outputs::append, .value = "",
     .help = "Append to existing CSV and JSON output files instead of replacing them"},
});

inline constexpr auto kJobOptions = std::to_array<Option<Job>>({
    {.key = "track", .member = &Job::track, .value = "",
     .help = "Track objects from frame to frame", .traits = kPerSource, .flag = "--no-track"},
    {.key = "resume", .member = &Job::resume, .value = "",
     .help = "Skip the files in a folder that an earlier run of the same job finished",
     .flag = "--restart"},
    {.key = "skip-decoding", .member = &Job::skipDecoding, .value = "",
     .help = "With interval: do not decode non-reference frames between inferences. They get no "
             "record",
     .traits = kPerSource},
    {.key = "skip-still", .member = &Job::skipStill, .value = "",
     .help = "Decode only keyframes while nothing moves. Also turns on the motion option",
     .traits = kPerSource},
    {.key = "gpu-frames", .member = &Job::gpuFrames, .value = "",
     .help = "Keep frames on the GPU, and resize and draw them with OpenGL", .traits = kPerSource},
    {.key = "metrics", .member = &Job::metrics, .value = "[HOST:]PORT",
     .help = "Serve Prometheus metrics at /metrics and a health check at /healthz",
     .form = Form::Address, .traits = kOfCameras},
    {.key = "telemetry", .member = &Job::telemetry, .value = "FILE|-",
     .help = "Write each live source's health and timing as a JSON line, once a second",
     .form = Form::Path, .traits = kOfCameras},
});
// clang-format on

/// What a job is before its flags or its file are read. Unlike one made in code, it resumes.
inline Job usualJob() {
  return {.resume = true};
}

/// The keys of a site. A source can turn each of the job's off.
inline constexpr std::array kSiteKeys{"lines", "zones", "rules", "stationary", "ignore", "ground"};

}  // namespace vidette

#include "job/job_reader.hpp"

#include "job/live_location.hpp"
#include "job/source_settings.hpp"
#include "media/muxing/libav.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/wall_time.hpp"

namespace vidette {

namespace fs = std::filesystem;

YamlValue JobReader::parse() const {
  return YamlValue::parse(readTextFile(file_, "job file", YamlValue::kMaxBytes), file_);
}

Job JobReader::read(Value root, const Extension& extension) const {
  Job job{.resume = true};
  SiteReader site;
  std::vector<YamlValue> sources;
  bool named = false;
  std::vector<Field> fields = commonFields(job.stages, job.outputs, site);
  fields.insert(fields.begin(), {{"version", [](Value value) { value.integer(1, 1); }},
                                 {"sources",
                                  [&](Value value) {
                                    sources = (named = value.isMap()) ? value.members(kMaxSources)
                                                                      : value.items(kMaxSources);
                                  }},
                                 flag("track", job.track),
                                 flag("resume", job.resume),
                                 flag("skip-decoding", job.skipDecoding),
                                 flag("gpu-frames", job.gpuFrames),
                                 text("metrics", job.metrics),
                                 path("telemetry", job.telemetry)});
  fields.insert(fields.end(), extension.ofJob.begin(), extension.ofJob.end());
  root.read(fields);
  if (sources.empty() && extension.needsSources) root.refuse("the job has no sources");
  for (Value source : sources)
    job.sources.push_back(
        sourceFrom(source, named, site,
                   extension.ofNextSource ? extension.ofNextSource() : std::vector<Field>{}));
  if (sources.empty()) job.site = site.finish();
  // Its rules may name zones that each source lays out for itself.
  for (const Source& source : job.sources) job.site = site.finish(source.site);
  return job;
}

/// A path is relative to the job file. JSON text, "-" and URLs are not paths.
std::string JobReader::pathFrom(Value value) const {
  std::string given = value.text();
  if (trim(given).empty()) value.refuse(value.key() + " is empty");
  if (given == "-" || trim(given).starts_with('{') || given.find("://") != std::string::npos)
    return given;
  const fs::path path = file_.parent_path() / given;
  std::error_code absent;
  if (fs::equivalent(path, file_, absent)) value.refuse(value.key() + " names the job file itself");
  return path;
}

std::string JobReader::locationFrom(Value value) const {
  std::error_code absent;
  const std::string given = value.text();
  return LiveLocation::looksLikeOne(given) && !fs::exists(file_.parent_path() / given, absent)
             ? given
             : pathFrom(value);
}

YamlValue::Field JobReader::path(const char* key, std::string& target) const {
  return {key, [this, &target](Value value) { target = pathFrom(value); }};
}

std::string JobReader::modelFrom(Value value) const {
  const std::string name = value.text();
  std::error_code absent;
  const bool isFile = name.find_first_of("./") != std::string::npos ||
                      fs::exists(file_.parent_path() / name, absent);
  return isFile && !name.starts_with("hf:") ? pathFrom(value) : name;
}

Stage JobReader::stageFrom(Value value) const {
  if (!value.isMap()) return {.model = modelFrom(value)};
  Stage stage;
  const auto model = [&](Value own) {
    if (!stage.model.empty()) own.refuse("a stage has one model. Start the next with a dash.");
    stage.model = modelFrom(own);
    stage.chained = own.key() == "then";
  };
  value.read({{"model", model},
              {"then", model},
              path("model-info", stage.modelInfo),
              path("labels", stage.labels),
              names("classes", stage.classes),
              {"confidence", [&](Value own) { stage.confidence = own.number(0, 1); }},
              count("interval", stage.interval, 1, kMaxInterval),
              text("backend", stage.backend),
              text("device", stage.device),
              names("backend-options", stage.backendOptions),
              text("module", stage.module),
              path("settings", stage.settings),
              text("alphabet", stage.alphabet),
              text("pattern", stage.pattern),
              path("gallery", stage.gallery),
              names("on", stage.objectClasses),
              count("refresh", stage.refresh, 0, kMaxInterval),
              text("input-shape", stage.inputShape),
              flag("motion", stage.motion),
              count("workers", stage.workers, 0, kMaxWorkers),
              count("threads", stage.threads, 0, kMaxWorkers),
              flag("tiles", stage.tiles),
              count("tile-size", stage.tileSize, 0, kMaxTileSize)});
  stage.tiles = stage.tiles || stage.tileSize > 0;
  return stage;
}

void JobReader::readOutputs(Value value, Outputs& outputs) const {
  value.read({path("json", outputs.json),
              path("csv", outputs.csv),
              path("mot", outputs.mot),
              path("out", outputs.annotated),
              path("events", outputs.events),
              path("counts", outputs.counts),
              {"every", [&](Value own) { outputs.everySeconds = own.seconds(); }},
              path("tracks", outputs.tracks),
              path("snapshots", outputs.snapshots),
              names("blur", outputs.blur),
              names("pixelate", outputs.pixelate),
              flag("draw", outputs.draw),
              flag("show", outputs.show),
              flag("bulk", outputs.bulk),
              text("serve", outputs.serve),
              text("codec", outputs.codec),
              count("bitrate", outputs.bitrate, 0, kMaxBitrate),
              {"publish",
               [&](Value all) {
                 for (Value one : all.items(kMaxBrokers)) outputs.publish.push_back(one.text());
               }},
              flag("events-only", outputs.eventsOnly),
              flag("append", outputs.append),
              path("spool", outputs.spool)});
}

std::vector<YamlValue::Field> JobReader::commonFields(std::vector<Stage>& stages, Outputs& outputs,
                                                      SiteReader& site) const {
  std::vector<Field> fields = site.fields();
  fields.insert(fields.begin(), {"stages", [&](Value all) {
                                   for (Value one : all.items(kMaxStages))
                                     stages.push_back(stageFrom(one));
                                 }});
  fields.push_back({"outputs", [&](Value value) { readOutputs(value, outputs); }});
  return fields;
}

Source JobReader::sourceFrom(Value value, bool named, const SiteReader& around,
                             std::vector<Field> more) const {
  Source source{.id = named ? value.key() : ""};
  if (!value.isMap()) {
    source.location = locationFrom(value);
    return source;
  }
  SiteReader site;
  std::vector<Field> fields = commonFields(source.stages, source.outputs, site);
  fields.insert(fields.begin(),
                {{"location", [&](Value own) { source.location = locationFrom(own); }},
                 {"timeout", [&](Value own) { source.timeoutSeconds = own.seconds(); }},
                 {"poll", [&](Value own) { source.pollSeconds = own.seconds(); }},
                 flag("sound", source.sound),
                 path("ca", source.caFile),
                 text("fingerprint", source.fingerprint),
                 {"fps", [&](Value own) { source.framesPerSecond = own.number(0, kMaxFrameRate); }},
                 count("video-track", source.videoTrack, 1, kMaxVideoTrack),
                 text("reader", source.reader),
                 {"start-time", [&](Value own) {
                    source.startTime = own.text();
                    own.verify([&] { WallTime(source.startTime).after(0); });
                  }}});
  if (!named) fields.push_back(text("id", source.id));
  std::ranges::move(more, std::back_inserter(fields));
  value.read(fields);
  if (source.location.empty()) value.refuse("a source has no location");
  source.site = site.finish(around.unchecked());
  return source;
}

Job loadJob(const std::string& path) {
  const JobReader reader(path);
  return reader.read(reader.parse(), {});
}

Job parseJob(const std::string& text) {
  return JobReader({}).read(YamlValue::parse(text, "the job"), {});
}

}  // namespace vidette

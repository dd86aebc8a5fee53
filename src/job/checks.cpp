#include "job/checks.hpp"

#include <glib.h>

#include <cmath>

#include "analytics/class_limits.hpp"
#include "analytics/site.hpp"
#include "draw/hidden_shapes.hpp"
#include "job/options.hpp"
#include "job/output_formats.hpp"
#include "model/any_shape.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_pattern.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

template <typename Owner>
void checkValue(const Option<Owner>& option, const Owner& owner) {
  const auto number = [&](double value) {
    if (value >= option.least && value <= option.most) return;
    const char* unit = option.form == Form::Seconds        ? " s"
                       : option.form == Form::Milliseconds ? " ms"
                                                           : "";
    fail<UsageError>("the ", option.key, " is ", value, unit, "; expected a number from ",
                     option.least, " to ", std::llround(option.most), unit);
  };
  const auto word = [&](const std::string& value) {
    if (option.form == Form::Choice && std::ranges::count(option.choices(), value) == 0)
      fail<UsageError>("the ", option.key, " is '", excerpt(value), "'; expected one of ",
                       join(option.choices()));
  };
  const auto list = [&](const std::vector<std::string>& items) {
    if (static_cast<double>(items.size()) > option.most)
      fail<UsageError>(option.key, " has ", items.size(), " items; expected at most ", option.most);
  };
  option.in(owner,
            ByType{number, word, list, [](bool /*value*/) {}, [&](int value) { number(value); },
                   [&](const std::optional<float>& value) { number(value.value_or(0)); }});
}

template <typename Table, typename Owner>
void checkValues(const Table& table, const Owner& owner) {
  for (const auto& option : table) {
    if (option.isSetIn(owner)) checkValue(option, owner);
  }
}

void checkOff(const Source& source, const std::string& key) {
  const Option<Outputs>* output = optionNamed(kOutputOptions, key);
  const Option<Job>* ofJob = optionNamed(kJobOptions, key);
  if (output == nullptr && (ofJob == nullptr || !ofJob->has(kPerSource)) &&
      std::ranges::count(kSiteKeys, key) == 0)
    fail<UsageError>("a source cannot turn off '", excerpt(key), "'");
  const Site& site = source.site;
  if ((output != nullptr && output->isSetIn(source.outputs)) ||
      (key == "lines" && !site.lines.empty()) || (key == "zones" && !site.zones.empty()) ||
      (key == "rules" && !site.rules.empty()) || (key == "ignore" && !site.ignore.empty()) ||
      (key == "ground" && !site.ground.empty()) ||
      (key == "stationary" && site.stationarySeconds > 0))
    fail<UsageError>("a source both sets '", key, "' and turns it off");
}

void refuseIdleOptions(const SourceSettings& settings) {
  const Outputs& outputs = settings.outputs;
  if (outputs.everySeconds != 0 && !settings.hasPeriods())
    fail<UsageError>(
        "'every' is set, but there is no counts, movements or report output to use it");
  if (outputs.onClock && outputs.everySeconds == 0)
    fail<UsageError>("on-clock needs a period. Set 'every', for example to 15m.");
  if (!outputs.clips.empty() && settings.site.rules.empty() && !settings.source.camera)
    fail<UsageError>(
        "'clips' is set, but there is no rule to trigger a clip. Rules go in a job file.");
  if (settings.hides() && !settings.givesPictures())
    fail<UsageError>(
        "blur, pixelate or hide-area is set, but no video or image is written or shown");
  if (!outputs.spool.empty() && settings.destinations().empty() && !settings.source.camera)
    fail<UsageError>("'spool' is set, but there is no broker to publish to");
  if (outputs.refine && outputs.mot.empty())
    fail<UsageError>("'refine' applies only to MOT output, but 'mot' is not set");
}

void checkContactSheet(const SourceSettings& settings) {
  const std::string& path = settings.outputs.contactSheet;
  if (!lowercase(path).ends_with(".jpg") && !lowercase(path).ends_with(".jpeg"))
    fail<UsageError>("cannot write a contact sheet to ", path,
                     "; expected a name that ends in .jpg");
  if (!settings.hides() && settings.source.off.empty())
    fail<UsageError>(
        "a contact sheet shows what was hidden, but there is nothing to hide. Set blur, pixelate "
        "or hide-area.");
}

void checkStudyOutputs(const Outputs& outputs) {
  const std::string report = lowercase(outputs.report);
  if (!report.empty() && !report.ends_with(".html") && !report.ends_with(".htm"))
    fail<UsageError>("cannot write a report to ", outputs.report,
                     "; expected a name that ends in .html");
  if (!outputs.dataset.empty()) DatasetPlace::of(outputs.dataset);
}

void checkClips(const SourceSettings& settings) {
  const Outputs& outputs = settings.outputs;
  if (!outputs.clips.empty() && settings.hides())
    fail<UsageError>(
        "clips are copied without re-encoding, so nothing can be hidden in them. Remove either "
        "'clips' or blur, pixelate and hide-area.");
  for (const Rule& rule : settings.site.rules) {
    // A camera that is shared may be recorded.
    if (rule.clip && clipLengthOf(rule) && outputs.clips.empty() && outputs.link.empty() &&
        !settings.source.camera && settings.source.off.empty())
      fail<UsageError>("the rule '", excerpt(rule.name),
                       "' has a clip, but the outputs have no folder for 'clips'");
  }
}

void checkShortcuts(const SourceSettings& settings) {
  if (settings.skipDecoding && settings.stages.front().interval == 1)
    fail<UsageError>(
        "skip-decoding needs an interval above 1, since the model otherwise needs every frame");
  if (settings.skipStill && settings.source.reader == "gstreamer")
    fail<UsageError>("still scenes can be skipped only if FFmpeg is the reader");
  if ((settings.skipDecoding || settings.skipStill) &&
      (settings.draws() || !settings.outputs.mot.empty()))
    fail<UsageError>(
        "decoding cannot be skipped, since annotated video and MOT rows need every frame");
  if (settings.gpuFrames && settings.outputs.show)
    fail<UsageError>("GPU frames cannot be shown in a window");
}

}  // namespace

void checkStages(const std::vector<Stage>& stages) {
  if (stages.size() > kMaxStages)
    fail<UsageError>("the job has ", stages.size(), " models; expected at most ", kMaxStages);
  for (const Stage& stage : stages) {
    checkValues(kStageOptions, stage);
    if (!stage.chained && (stage.refresh != 1 || !stage.objectClasses.empty()))
      fail<UsageError>(
          "'refresh' and 'on' apply only to a chained model, which is added with 'then'");
    if (stage.chained && stage.motion)
      fail<UsageError>("'motion' cannot be set on a chained model. Set it on the first model.");
    if (stage.chained && stage.tiles)
      fail<UsageError>("'tiles' cannot be set on a chained model. Set it on the first model.");
    if (const ClassLimits limits(stage); stage.chained && !limits.empty())
      fail<UsageError>("class-confidence and min-size are for a model that sees whole frames");
    parseInputShape(stage.inputShape);
    if (!stage.pattern.empty()) {
      [[maybe_unused]] const TextPattern checked(stage.pattern);
    }
  }
}

void checkSource(const Source& source) {
  checkValues(kSourceOptions, source);
  for (const std::string& key : source.off) checkOff(source, key);
  const double period = source.backgroundSeconds;
  if (period != 0 && !(source.camera && period >= 0.1 && period <= 3600))
    fail<UsageError>(
        "analysis in the background needs a Camera, and a period from 0.1 s to an hour");
}

void checkSettings(const SourceSettings& settings, bool pruned) {
  const Outputs& outputs = settings.outputs;
  checkStages(settings.stages);
  check(settings.site);
  checkValues(kOutputOptions, outputs);
  if (!settings.track && (needsTracks(settings.site) || !outputs.tracks.empty() ||
                          !outputs.snapshots.empty() || !outputs.report.empty()))
    fail<UsageError>(
        "lines, zones, rules, speeds, tracks, snapshots and reports need tracking, which is turned "
        "off");
  if (!settings.track && outputs.refine)
    fail<UsageError>("there are no tracks to refine, since tracking is turned off");
  for (const std::string& area : outputs.hideAreas) outlineOfArea(area);
  if (!outputs.contactSheet.empty()) checkContactSheet(settings);
  checkStudyOutputs(outputs);
  checkClips(settings);
  if (!pruned) refuseIdleOptions(settings);
  if (Url::isOne(outputs.annotated)) checkPushUrl(outputs.annotated);
  if (!outputs.serve.empty()) {
    const std::string path = Endpoint::parse(outputs.serve).path;
    if (!path.empty()) checkServedPath(path);
  }
  checkShortcuts(settings);
}

void checkPushUrl(const std::string& text) {
  const Url url = Url::parse(text);
  constexpr std::array kSchemes{"rtsp", "rtsps", "rtmp", "rtmps"};
  if (std::ranges::count(kSchemes, url.scheme) == 0 || url.host.empty())
    fail<UsageError>("cannot push video to ", url.scheme, "://", url.host,
                     "; expected rtsp://HOST/PATH or rtmp://HOST/PATH");
}

void checkServedPath(const std::string& path) {
  const auto isAllowed = [](char letter) {
    return g_ascii_isalnum(letter) || letter == '-' || letter == '.' || letter == '_';
  };
  constexpr std::size_t kMaxLength = 200;
  for (const std::string_view part : split(path, '/')) {
    if (part.empty() || part.starts_with('.') || path.size() > kMaxLength ||
        !std::ranges::all_of(part, isAllowed))
      fail<UsageError>("'", excerpt(path), "' cannot be a stream's path; expected at most ",
                       kMaxLength, " ASCII letters, digits and -._ with single slashes between");
  }
}

}  // namespace vidette

#include "job/job_reader.hpp"

#include <cmath>

#include "core/labels.hpp"
#include "core/record_file.hpp"
#include "job/checks.hpp"
#include "job/live_location.hpp"
#include "job/options.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/wall_time.hpp"

namespace vidette {

namespace fs = std::filesystem;

template <typename Owner>
std::string JobReader::textFrom(Value value, const Option<Owner>& option) const {
  if (option.form == Form::Path) {
    std::string path = pathFrom(value);
    std::error_code absent;
    const bool builtIn = option.key == std::string_view("labels") && Labels::builtIn(value.text());
    return builtIn && !fs::is_regular_file(path, absent) ? value.text() : path;
  }
  if (option.form == Form::Model) return modelFrom(value);
  if (option.form == Form::Location) return locationFrom(value);
  std::string text = value.text();
  if (const std::size_t colon = text.find(':'); option.form == Form::Dataset && colon < text.size())
    return text.substr(0, colon + 1) + (file_.parent_path() / text.substr(colon + 1)).string();
  if (option.form == Form::Choice && !text.empty() &&
      std::ranges::count(option.choices(), text) == 0)
    value.expected("one of " + join(option.choices()));
  return text;
}

template <typename Owner>
void JobReader::readOption(Value value, const Option<Owner>& option, Owner& owner) const {
  const auto whole = [&](int& member) {
    const bool withUnit = option.form == Form::Milliseconds && !parseNumber(trim(value.text()));
    member = withUnit ? static_cast<int>(std::lround(std::min(1000 * value.seconds(), 1e9)))
                      : value.integer(std::min(static_cast<int>(option.least), member),
                                      static_cast<int>(option.most));
  };
  const auto list = [&](std::vector<std::string>& member) {
    if (option.form == Form::Polygons) {
      member = polygonsFrom(value, static_cast<std::size_t>(option.most));
    } else if (!value.isList() && Url::isOne(value.text())) {
      member = {value.text()};  // Any other text is split at commas.
    } else {
      member = value.names(static_cast<std::size_t>(option.most));
    }
  };
  option.in(owner, ByType{whole, list, [&](bool& member) { member = value.boolean(); },
                          [&](std::string& member) { member = textFrom(value, option); },
                          [&](std::optional<float>& member) {
                            member = value.number(option.least, option.most);
                          },
                          [&](double& member) {
                            member = option.form == Form::Seconds ? value.seconds()
                                                                  : value.number(0, option.most);
                          }});
}

template <typename Table, typename Owner>
std::vector<YamlValue::Field> JobReader::fieldsFor(const Table& table, Owner& owner) const {
  std::vector<Field> fields;
  for (const Option<Owner>& option : table)
    fields.push_back({option.key, [&, this](Value value) { readOption(value, option, owner); }});
  return fields;
}

namespace {

/// Makes a field note its key, in place of being read, when its value turns it off.
void allowTurningOff(YamlValue::Field& field, std::vector<std::string>* off) {
  field.read = [read = std::move(field.read), off](const YamlValue& value) {
    if (!value.isOff()) return read(value);
    if (off != nullptr) off->push_back(value.key());
  };
}

YamlValue::Field& fieldNamed(std::vector<YamlValue::Field>& fields, const std::string& key) {
  return *std::ranges::find(fields, key, &YamlValue::Field::key);
}

}  // namespace

YamlValue JobReader::parse() const {
  return YamlValue::parse(readTextFile(file_, "job file", YamlValue::kMaxBytes), file_);
}

Job JobReader::read(Value root, const Extension& extension) const {
  Job job = usualJob();
  SiteReader site;
  std::vector<YamlValue> sources;
  bool named = false;
  std::vector<Field> fields = commonFields(job.stages, job.outputs, site, nullptr);
  fields.insert(fields.begin(), {{"version", [](Value value) { value.integer(1, 1); }},
                                 {"sources", [&](Value value) {
                                    sources = (named = value.isMap()) ? value.members(kMaxSources)
                                                                      : value.items(kMaxSources);
                                  }}});
  std::ranges::move(fieldsFor(kJobOptions, job), std::back_inserter(fields));
  fields.insert(fields.end(), extension.ofJob.begin(), extension.ofJob.end());
  root.read(fields);
  if (sources.empty() && extension.needsSources) root.refuse("the job has no sources");
  for (Value source : sources)
    job.sources.push_back(
        sourceFrom(source, named, job, site,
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
    if (!stage.model.empty())
      own.refuse("a stage has one model, and the next needs a stage of its own");
    stage.model = modelFrom(own);
    stage.chained = own.key() == "then";
  };
  std::vector<Field> fields = fieldsFor(kStageOptions, stage);
  fieldNamed(fields, "model").read = model;
  fields.insert(fields.begin() + 1, {"then", model});
  value.read(fields);
  stage.tiles = stage.tiles || stage.tileSize > 0;
  return stage;
}

std::vector<YamlValue::Field> JobReader::commonFields(std::vector<Stage>& stages, Outputs& outputs,
                                                      SiteReader& site,
                                                      std::vector<std::string>* off) const {
  std::vector<Field> fields = site.fields();
  std::vector<Field> ofOutputs = fieldsFor(kOutputOptions, outputs);
  for (Field& field : fields) allowTurningOff(field, off);
  for (Field& field : ofOutputs) {
    allowTurningOff(field, off);
    // So does any other way of writing the default, such as "no" or 0.
    field.read = [read = std::move(field.read), off, &outputs](Value value) {
      read(value);
      const bool isDefault = !optionNamed(kOutputOptions, value.key())->isSetIn(outputs);
      if (off != nullptr && isDefault && !value.isOff()) off->push_back(value.key());
    };
  }
  fields.insert(fields.begin(), {"stages", [&](Value all) {
                                   for (Value one : all.items(kMaxStages))
                                     stages.push_back(stageFrom(one));
                                 }});
  fields.push_back({"outputs", [ofOutputs](Value value) { value.read(ofOutputs); }});
  return fields;
}

Source JobReader::sourceFrom(Value value, bool named, const Job& job, const SiteReader& around,
                             std::vector<Field> more) const {
  Source source{.id = named ? value.key() : ""};
  if (!value.isMap()) {
    source.location = locationFrom(value);
    return source;
  }
  SiteReader site;
  std::vector<Field> fields = fieldsFor(kSourceOptions, source);
  if (named) std::erase_if(fields, [](const Field& field) { return field.key == "id"; });
  fieldNamed(fields, "start-time").read = [&](Value own) {
    source.startTime = own.text();
    own.verify([&] { WallTime(source.startTime).after(0); });
  };
  std::ranges::move(commonFields(source.stages, source.outputs, site, &source.off),
                    std::back_inserter(fields));
  for (const Option<Job>& option : kJobOptions) {
    if (!option.has(kPerSource)) continue;
    fields.push_back({option.key, [&](Value own) {
                        const auto member = std::get<bool Job::*>(option.member);
                        if (own.boolean() && !(job.*member))
                          own.refuse(own.key() + " can be turned on only for the whole job");
                        if (!own.boolean()) source.off.push_back(own.key());
                      }});
  }
  std::ranges::move(more, std::back_inserter(fields));
  value.read(fields);
  if (source.location.empty()) value.refuse("a source has no location");
  source.site = site.finish(around.unchecked());
  return source;
}

bool isJobFile(const std::string& path) {
  const std::string name = lowercase(path);
  return !Url::isOne(name) && (name.ends_with(".yaml") || name.ends_with(".yml") ||
                               (name.ends_with(".json") && !isRecordFile(path)));
}

Job loadJob(const std::string& path) {
  const JobReader reader(path);
  return reader.read(reader.parse(), {});
}

Job parseJob(const std::string& text) {
  return JobReader({}).read(YamlValue::parse(text, "the job"), {});
}

}  // namespace vidette

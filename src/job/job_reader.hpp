#pragma once

#include <filesystem>

#include "analytics/site_reader.hpp"
#include "job/option.hpp"

namespace vidette {

/// Reads job files, as share/job.schema.json describes them.
class JobReader {
 public:
  using Field = YamlValue::Field;
  using Value = const YamlValue&;

  static constexpr std::size_t kMaxSources = 4096;

  /// The keys that a kind of job has besides those of all.
  struct Extension {
    std::vector<Field> ofJob{};
    std::function<std::vector<Field>()> ofNextSource{};  ///< Called once for each source.
    bool needsSources = true;
  };

  explicit JobReader(std::filesystem::path file) : file_(std::move(file)) {}

  YamlValue parse() const;
  Job read(Value root, const Extension& extension) const;

  Field path(const char* key, std::string& target) const;
  std::string pathFrom(Value value) const;
  std::string locationFrom(Value value) const;
  std::string modelFrom(Value value) const;
  Stage stageFrom(Value value) const;

  static Field text(const char* key, std::string& target) {
    return {key, [&target](Value value) { target = value.text(); }};
  }

  static Field names(const char* key, std::vector<std::string>& target) {
    return {key, [&target](Value value) { target = value.names(); }};
  }

  static Field flag(const char* key, bool& target) {
    return {key, [&target](Value value) { target = value.boolean(); }};
  }

  static Field count(const char* key, int& target, int least, int most) {
    return {key, [&target, least, most](Value value) { target = value.integer(least, most); }};
  }

 private:
  template <typename Owner>
  std::string textFrom(Value value, const Option<Owner>& option) const;
  template <typename Owner>
  void readOption(Value value, const Option<Owner>& option, Owner& owner) const;
  template <typename Table, typename Owner>
  std::vector<Field> fieldsFor(const Table& table, Owner& owner) const;
  /// What both a job and a source have. `off` takes the keys that a source turns off.
  std::vector<Field> commonFields(std::vector<Stage>& stages, Outputs& outputs, SiteReader& site,
                                  std::vector<std::string>* off) const;
  Source sourceFrom(Value value, bool named, const Job& job, const SiteReader& around,
                    std::vector<Field> more) const;

  std::filesystem::path file_;
};

}  // namespace vidette

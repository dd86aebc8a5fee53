#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace vidette {

/// A place in a JSON document. Its accessors throw errors that name the file and the key.
class JsonValue {
 public:
  static constexpr int kMaxDepth = 32;

  /// Allows comments. `origin` names the text in messages.
  static JsonValue parse(std::string_view text, const std::string& origin);
  static JsonValue parseYaml(const std::string& text, const std::string& origin);
  static JsonValue read(const std::filesystem::path& path, std::string_view role);

  /// False for a member that is absent or null. Members of such a one are absent too.
  explicit operator bool() const;
  JsonValue operator[](const std::string& key) const;

  const std::string& origin() const { return origin_; }
  bool isObject() const;
  bool isArray() const;
  bool isString() const;
  bool isNumber() const;

  std::vector<std::string> keys() const;
  std::vector<JsonValue> items() const;
  std::string string() const;
  /// A string, or a number as it would be written.
  std::string text() const;
  bool boolean() const;
  double number() const;
  int integer(int least, int most) const;
  float between(double least, double most) const;
  std::vector<float> numbers(std::size_t count) const;
  /// One number for all three channels, or a list of one or three.
  std::array<float, 3> triple() const;
  std::string dump() const;

  void allowOnly(const std::vector<std::string>& known) const;
  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  JsonValue(std::shared_ptr<const nlohmann::json> value, std::string origin, std::string key);

  std::shared_ptr<const nlohmann::json> value_;  ///< Keeps the whole document alive.
  std::string origin_;
  std::string key_;
};

}  // namespace vidette

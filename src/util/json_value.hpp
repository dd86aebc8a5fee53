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
  JsonValue operator[](std::string_view key) const;

  const std::string& origin() const;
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
  /// Exact, even past 2^53.
  std::int64_t whole() const;
  int integer(int least, int most) const;
  float between(double least, double most) const;
  std::vector<float> numbers(std::size_t count) const;
  /// One number for all three channels, or a list of one or three.
  std::array<float, 3> triple() const;
  std::string dump() const;

  void allowOnly(const std::vector<std::string>& known) const;
  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  struct Document;

  static JsonValue rootOf(nlohmann::json root, const std::string& origin);

  JsonValue(std::shared_ptr<const Document> document, const nlohmann::json* value,
            std::string absentKey = "");

  /// Null for a member that is absent.
  const nlohmann::json* value() const { return absentKey_.empty() ? nearest_ : nullptr; }
  /// Such as "objects[2].label". It is searched for, since only errors need it.
  std::string key() const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* nearest_;  ///< The value, or else the object that lacks it.
  std::string absentKey_;
};

}  // namespace vidette

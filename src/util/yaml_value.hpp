#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace vidette {

/// A place in a YAML file that a person wrote. What is wrong with it is a UsageError that gives the
/// line. Values may hold ${VARIABLE} or ${VARIABLE:-default}, and messages show them unexpanded.
class YamlValue {
 public:
  static constexpr std::size_t kMaxBytes = 1 << 20;

  struct Field {
    std::string key;
    std::function<void(const YamlValue&)> read;
  };

  static YamlValue parse(const std::string& text, const std::string& origin);

  const std::string& key() const { return key_; }
  bool isMap() const;
  bool isList() const;
  /// Whether it is false, or an empty list. Quoted text is neither.
  bool isOff() const;

  /// Reads each member with its field, and names the nearest key for one that has none.
  void read(const std::vector<Field>& fields) const;
  std::vector<YamlValue> members(std::size_t most) const;
  /// Anything but a list stands for a list of itself.
  std::vector<YamlValue> items(std::size_t most) const;

  std::string text() const;
  /// A list, or text with commas.
  std::vector<std::string> names(std::size_t most = 1000) const;
  bool boolean() const;
  double number(double least, double most) const;
  int integer(int least, int most) const;
  /// Such as 500ms, 3s, 5m, 1h or 1d. A bare number is seconds.
  double seconds() const;
  /// Such as 500MB or 2GiB. Only 0 may be bare.
  std::uint64_t bytes() const;
  /// A number times the size of its unit. `what` says what is expected.
  double quantity(const std::map<std::string, double>& units, const char* what) const;

  /// Gives an error of `check` this value's line.
  void verify(const std::function<void()>& check) const;
  [[noreturn]] void refuse(const std::string& problem) const;
  [[noreturn]] void expected(const std::string& what) const;

 private:
  YamlValue(const YAML::Node& node, std::string origin, std::string key, int line);

  std::shared_ptr<const YAML::Node> node_;
  std::string origin_;
  std::string key_;
  int line_;
};

}  // namespace vidette

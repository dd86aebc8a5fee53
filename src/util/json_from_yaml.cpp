// YAML is read through JSON, so that every reader has one kind of value.

#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>

#include "util/fail.hpp"
#include "util/json_value.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

class Converter {
 public:
  explicit Converter(std::string origin) : origin_(std::move(origin)) {}

  nlohmann::json convert(const YAML::Node& node, int depth) {
    // Aliases let a small file stand for a huge or endless tree.
    constexpr int kMaxNodes = 1'000'000;
    if (depth > JsonValue::kMaxDepth)
      fail(origin_, " is nested more than ", JsonValue::kMaxDepth, " deep");
    if (++nodes_ > kMaxNodes) fail(origin_, " has more than ", kMaxNodes, " values");
    if (node.IsScalar()) return scalar(node);
    nlohmann::json result = node.IsMap()        ? nlohmann::json::object()
                            : node.IsSequence() ? nlohmann::json::array()
                                                : nlohmann::json();
    for (const auto& entry : node) {
      if (node.IsSequence()) {
        result.push_back(convert(entry, depth + 1));
      } else if (result.contains(entry.first.Scalar())) {
        fail(origin_, ", line ", entry.first.Mark().line + 1, ": '", excerpt(entry.first.Scalar()),
             "' is given twice");
      } else {
        result[entry.first.Scalar()] = convert(entry.second, depth + 1);
      }
    }
    return result;
  }

 private:
  static nlohmann::json scalar(const YAML::Node& node) {
    const std::string& text = node.Scalar();
    if (node.Tag() == "!") return text;  // It was quoted.
    const nlohmann::json typed =
        nlohmann::json::parse(text.size() < 32 ? text : "", nullptr, false);
    // A name such as 1.50 must not change.
    return (typed.is_number() || typed.is_boolean()) && typed.dump() == text ? typed
                                                                             : nlohmann::json(text);
  }

  std::string origin_;
  int nodes_ = 0;
};

}  // namespace

JsonValue JsonValue::parseYaml(const std::string& text, const std::string& origin) {
  try {
    return rootOf(Converter(origin).convert(YAML::Load(text), 0), origin);
  } catch (const YAML::Exception& error) {
    fail(origin, ", line ", error.mark.line + 1, " is not valid YAML: ", error.msg);
  }
}

}  // namespace vidette

#pragma once

// JSON for loadable modules, with the Qualcomm IM SDK's names. It is whole in this header, so that
// a module needs nothing but a compiler.

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size)

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

enum class JsonType { Null, Bool, Number, String, Array, Object };

/// Asking for a type or a member that is not there throws std::runtime_error.
class JsonValue {
 public:
  using Ptr = std::shared_ptr<JsonValue>;
  using Items = std::vector<Ptr>;
  using Members = std::map<std::string, Ptr>;

  JsonValue() = default;
  JsonValue(bool value) : value_(value) {}
  JsonValue(double value) : value_(value) {}
  JsonValue(std::string value) : value_(std::move(value)) {}
  JsonValue(const char* value) : value_(std::string(value)) {}
  JsonValue(Items value) : value_(std::move(value)) {}
  JsonValue(Members value) : value_(std::move(value)) {}

  static Ptr Object() { return std::make_shared<JsonValue>(Members{}); }
  static Ptr Array() { return std::make_shared<JsonValue>(Items{}); }

  /// Null unless the text is JSON, nested at most 32 deep. A comma may end a list or an object.
  static Ptr Parse(const std::string& text) {
    std::string_view rest = text;
    if (rest.substr(0, 3) == "\xEF\xBB\xBF") rest.remove_prefix(3);
    Ptr value = parseValue(rest, 0);
    return skipSpace(rest).empty() ? value : nullptr;
  }

  static std::string Stringify(const Ptr& value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(17);
    write(value, text);
    return text.str();
  }

  JsonType GetType() const { return static_cast<JsonType>(value_.index()); }
  bool AsBool() const { return as<bool>("true or false"); }
  double AsNumber() const { return as<double>("a number"); }
  const std::string& AsString() const { return as<std::string>("text"); }
  const Items& AsArray() const { return as<Items>("a list"); }
  const Members& AsObject() const { return as<Members>("an object"); }
  const Members& GetObject() const { return AsObject(); }

  bool GetBool(const std::string& key) const { return member(key).AsBool(); }
  double GetNumber(const std::string& key) const { return member(key).AsNumber(); }
  std::string GetString(const std::string& key) const { return member(key).AsString(); }
  Items GetArray(const std::string& key) const { return member(key).AsArray(); }

  void Put(const std::string& key, const Ptr& value) { become<Members>()[key] = value; }
  void Put(const std::string& key, const JsonValue& value) {
    Put(key, std::make_shared<JsonValue>(value));
  }
  void Add(const Ptr& value) { become<Items>().push_back(value); }
  void Add(const JsonValue& value) { Add(std::make_shared<JsonValue>(value)); }

 private:
  template <typename T>
  const T& as(const char* expected) const {
    if (const T* held = std::get_if<T>(&value_)) return *held;
    throw std::runtime_error(std::string("a JSON value is not ") + expected);
  }

  template <typename T>
  T& become() {
    return std::holds_alternative<T>(value_) ? std::get<T>(value_) : value_.emplace<T>();
  }

  const JsonValue& member(const std::string& key) const {
    const auto found = AsObject().find(key);
    if (found == AsObject().end() || !found->second)
      throw std::runtime_error("the JSON has no member '" + key + "'");
    return *found->second;
  }

  static std::string_view& skipSpace(std::string_view& rest) {
    return rest = rest.substr(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  }

  static bool take(std::string_view& rest, std::string_view word) {
    if (skipSpace(rest).substr(0, word.size()) != word) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  static bool takeHex(std::string_view& rest, unsigned long& code) {
    const std::string digits(rest.substr(0, 4));
    if (digits.size() < 4 ||
        digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
      return false;
    code = std::stoul(digits, nullptr, 16);
    rest.remove_prefix(4);
    return true;
  }

  static bool takeEscape(std::string_view& rest, std::string& text) {
    const std::size_t kind =
        rest.empty() ? std::string_view::npos : std::string_view("\"\\/bfnrtu").find(rest[0]);
    if (kind == std::string_view::npos) return false;
    rest.remove_prefix(1);
    if (kind < 8) return text += "\"\\/\b\f\n\r\t"[kind], true;
    unsigned long code = 0;
    unsigned long low = 0;
    if (!takeHex(rest, code)) return false;
    if (code >> 10 == 0x36) {  // The first half of a surrogate pair.
      if (!take(rest, "\\u") || !takeHex(rest, low)) return false;
      code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
    }
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text += static_cast<char>(more == 0 ? code : (0xFF80 >> more) | code >> (6 * more));
    for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
    return true;
  }

  static bool takeString(std::string_view& rest, std::string& text) {
    if (!take(rest, "\"")) return false;
    while (!rest.empty()) {
      const char letter = rest[0];
      rest.remove_prefix(1);
      if (letter == '"') return true;
      if (letter != '\\') {
        text += letter;
      } else if (!takeEscape(rest, text)) {
        return false;
      }
    }
    return false;
  }

  static Ptr parseContainer(std::string_view& rest, bool isObject, int depth) {
    Ptr container = isObject ? Object() : Array();
    const char* end = isObject ? "}" : "]";
    while (!take(rest, end)) {
      std::string key;
      if (isObject && !(takeString(rest, key) && take(rest, ":"))) return nullptr;
      const Ptr item = parseValue(rest, depth + 1);
      if (!item || (!take(rest, ",") && skipSpace(rest).substr(0, 1) != end)) return nullptr;
      isObject ? container->Put(key, item) : container->Add(item);
    }
    return container;
  }

  static Ptr parseValue(std::string_view& rest, int depth) {
    if (depth > 32) return nullptr;
    if (take(rest, "{")) return parseContainer(rest, true, depth);
    if (take(rest, "[")) return parseContainer(rest, false, depth);
    if (take(rest, "null")) return std::make_shared<JsonValue>();
    if (take(rest, "true")) return std::make_shared<JsonValue>(true);
    if (take(rest, "false")) return std::make_shared<JsonValue>(false);
    std::string text;
    if (rest.substr(0, 1) == "\"")
      return takeString(rest, text) ? std::make_shared<JsonValue>(text) : nullptr;
    text = rest.substr(0, rest.find_first_not_of("+-.0123456789eE"));
    rest.remove_prefix(text.size());
    std::istringstream digits(text);
    digits.imbue(std::locale::classic());
    double number = 0;
    return digits >> number && digits.eof() ? std::make_shared<JsonValue>(number) : nullptr;
  }

  static void write(const std::string& text, std::ostream& out) {
    out << '"';
    for (const char letter : text) {
      if (static_cast<unsigned char>(letter) < ' ') {
        out << "\\u00" << letter / 16 << "0123456789abcdef"[letter % 16];
      } else {
        out << (letter == '"' || letter == '\\' ? "\\" : "") << letter;
      }
    }
    out << '"';
  }

  static void write(const Ptr& value, std::ostream& out) {
    const JsonType type = value ? value->GetType() : JsonType::Null;
    const char* separator = "";
    if (type == JsonType::String) {
      write(value->AsString(), out);
    } else if (type == JsonType::Array) {
      out << '[';
      for (const Ptr& item : value->AsArray()) write(item, out << std::exchange(separator, ","));
      out << ']';
    } else if (type == JsonType::Object) {
      out << '{';
      for (const auto& [key, item] : value->AsObject()) {
        write(key, out << std::exchange(separator, ","));
        write(item, out << ':');
      }
      out << '}';
    } else if (type == JsonType::Number && std::isfinite(value->AsNumber())) {
      out << value->AsNumber();
    } else {
      out << (type != JsonType::Bool ? "null" : value->AsBool() ? "true" : "false");
    }
  }

  std::variant<std::monostate, bool, double, std::string, Items, Members> value_;
};

// NOLINTEND(readability-identifier-naming, performance-enum-size)

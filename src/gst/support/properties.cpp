#include "gst/support/properties.hpp"

#include <algorithm>
#include <mutex>

#include "util/text.hpp"

namespace vidette {
namespace {

const auto kSetting =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);
const auto kReading = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

const char* orNull(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

}  // namespace

void Properties::text(const char* name, const char* blurb, std::string& member) {
  entries_.push_back(
      {[=, &member] { return g_param_spec_string(name, name, blurb, orNull(member), kSetting); },
       [&member](GValue* value) { g_value_set_string(value, orNull(member)); },
       [&member](const GValue* value) { member = orEmpty(g_value_get_string(value)); }});
}

void Properties::list(const char* name, const char* blurb, std::vector<std::string>& member) {
  entries_.push_back(
      {[=] { return g_param_spec_string(name, name, blurb, nullptr, kSetting); },
       [&member](GValue* value) { g_value_set_string(value, orNull(join(member, ","))); },
       [&member](const GValue* value) {
         const std::string text = orEmpty(g_value_get_string(value));
         member.clear();
         for (const std::string_view piece : split(text, ',')) {
           if (!trim(piece).empty()) member.emplace_back(trim(piece));
         }
       }});
}

void Properties::flag(const char* name, const char* blurb, bool& member) {
  entries_.push_back(
      {[=, &member] { return g_param_spec_boolean(name, name, blurb, member, kSetting); },
       [&member](GValue* value) { g_value_set_boolean(value, member); },
       [&member](const GValue* value) { member = g_value_get_boolean(value); }});
}

void Properties::number(const char* name, const char* blurb, unsigned& member, unsigned least,
                        unsigned most) {
  scaled(name, blurb, member, 1, least, most);
}

void Properties::integer(const char* name, const char* blurb, int& member, int least, int most) {
  entries_.push_back(
      {[=, &member] { return g_param_spec_int(name, name, blurb, least, most, member, kSetting); },
       [&member](GValue* value) { g_value_set_int(value, member); },
       [&member](const GValue* value) { member = g_value_get_int(value); }});
}

GParamSpec* Properties::numberSpec(const char* name, const char* blurb, unsigned least,
                                   unsigned most, unsigned usual) {
  return g_param_spec_uint(name, name, blurb, least, most, usual, kSetting);
}

void Properties::word(const char* name, const char* blurb, std::string& member,
                      const std::vector<std::string>& words) {
  std::vector<Choice> choices;
  for (const std::string& word : words)
    choices.push_back({g_intern_string(word.c_str()), g_intern_string(word.c_str())});
  std::string type = std::string("Vdt") + name;
  type[3] = g_ascii_toupper(type[3]);
  addChoice(
      name, blurb, enumType(g_intern_string(type.c_str()), choices),
      [words, &member] {
        return static_cast<int>(std::ranges::find(words, member) - words.begin());
      },
      [words, &member](int index) { member = words.at(index); });
}

void Properties::real(const char* name, const char* blurb, double& member, double most) {
  entries_.push_back(
      {[=, &member] { return g_param_spec_double(name, name, blurb, 0, most, member, kSetting); },
       [&member](GValue* value) { g_value_set_double(value, member); },
       [&member](const GValue* value) { member = g_value_get_double(value); }});
}

void Properties::ratio(const char* name, const char* blurb, std::pair<int, int>& member) {
  entries_.push_back(
      {[=, &member] {
         return gst_param_spec_fraction(name, name, blurb, 0, 1, 100, 1, member.first,
                                        member.second, kSetting);
       },
       [&member](GValue* value) { gst_value_set_fraction(value, member.first, member.second); },
       [&member](const GValue* value) {
         member = {gst_value_get_fraction_numerator(value),
                   gst_value_get_fraction_denominator(value)};
       }});
}

void Properties::fraction(const char* name, const char* blurb, std::optional<float>& member,
                          float usual) {
  entries_.push_back(
      {[=] { return g_param_spec_float(name, name, blurb, 0, 1, usual, kSetting); },
       [=, &member](GValue* value) { g_value_set_float(value, member.value_or(usual)); },
       [&member](const GValue* value) { member = g_value_get_float(value); }});
}

void Properties::counter(const char* name, const char* blurb, std::function<std::uint64_t()> read) {
  entries_.push_back(
      {[=] { return g_param_spec_uint64(name, name, blurb, 0, G_MAXUINT64, 0, kReading); },
       [read = std::move(read)](GValue* value) { g_value_set_uint64(value, read()); },
       {}});
}

void Properties::report(const char* name, const char* blurb, std::function<std::string()> read) {
  entries_.push_back(
      {[=] { return g_param_spec_string(name, name, blurb, nullptr, kReading); },
       [read = std::move(read)](GValue* value) { g_value_set_string(value, orNull(read())); },
       {}});
}

void Properties::addChoice(const char* name, const char* blurb, GType type,
                           const std::function<int()>& get, const std::function<void(int)>& set) {
  entries_.push_back({[=] { return g_param_spec_enum(name, name, blurb, type, get(), kSetting); },
                      [get](GValue* value) { g_value_set_enum(value, get()); },
                      [set](const GValue* value) { set(g_value_get_enum(value)); }});
}

GType Properties::enumType(const char* name, const std::vector<Choice>& choices) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const GType known = g_type_from_name(name)) return known;
  auto* values = g_new0(GEnumValue, choices.size() + 1);  // Types live as long as the process.
  for (std::size_t i = 0; i < choices.size(); ++i) {
    values[i] = {static_cast<int>(i), choices[i].blurb, choices[i].nick};
  }
  return g_enum_register_static(name, values);
}

}  // namespace vidette

#pragma once

#include <gst/gst.h>

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gst/support/handles.hpp"

namespace vidette {

/// Binds an element's properties to its members. Defaults are the members' initial values.
class Properties {
 public:
  struct Entry {
    std::function<GParamSpec*()> makeSpec;
    std::function<void(GValue*)> get;
    std::function<void(const GValue*)> set;
    bool live = false;
  };

  struct Choice {
    const char* nick;
    const char* blurb;
  };

  void text(const char* name, const char* blurb, std::string& member);
  /// Text, split at commas.
  void list(const char* name, const char* blurb, std::vector<std::string>& member);
  void flag(const char* name, const char* blurb, bool& member);
  void number(const char* name, const char* blurb, unsigned& member, unsigned least, unsigned most);
  void integer(const char* name, const char* blurb, int& member, int least, int most);
  /// One of some words, as an enumeration.
  void word(const char* name, const char* blurb, std::string& member,
            const std::vector<std::string>& words);
  /// A whole number that is `factor` times the member. The member's first value is allowed too.
  template <typename Number>
  void scaled(const char* name, const char* blurb, Number& member, int factor, double least,
              double most) {
    const auto whole = [factor](double value) {
      return static_cast<unsigned>(std::llround(factor * value));
    };
    entries_.push_back({[=, &member] {
                          return numberSpec(name, blurb, std::min(whole(least), whole(member)),
                                            whole(most), whole(member));
                        },
                        [=, &member](GValue* value) { g_value_set_uint(value, whole(member)); },
                        [=, &member](const GValue* value) {
                          member = static_cast<Number>(g_value_get_uint(value)) / factor;
                        }});
  }
  /// From 0 up.
  void real(const char* name, const char* blurb, double& member, double most);
  /// A numerator and a denominator.
  void ratio(const char* name, const char* blurb, std::pair<int, int>& member);
  /// It reads as `usual` until it is set.
  void fraction(const char* name, const char* blurb, std::optional<float>& member, float usual);
  /// Read-only, and readable while playing.
  void counter(const char* name, const char* blurb, std::function<std::uint64_t()> read);
  /// The same for text.
  void report(const char* name, const char* blurb, std::function<std::string()> read);

  /// The choices are in the order of the enumerators, which count from 0.
  template <typename Enum>
  void choice(const char* name, const char* blurb, Enum& member, const char* typeName,
              const std::vector<Choice>& choices) {
    addChoice(
        name, blurb, enumType(typeName, choices), [&member] { return static_cast<int>(member); },
        [&member](int value) { member = static_cast<Enum>(value); });
  }

  /// The properties that were declared last can be set while playing. See Element::applyChanges().
  void makeLastLive(std::size_t count = 1) {
    for (Entry& entry : std::span(entries_).last(count)) entry.live = true;
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  static GParamSpec* numberSpec(const char* name, const char* blurb, unsigned least, unsigned most,
                                unsigned usual);
  static GType enumType(const char* name, const std::vector<Choice>& choices);
  void addChoice(const char* name, const char* blurb, GType type, const std::function<int()>& get,
                 const std::function<void(int)>& set);

  std::vector<Entry> entries_;
};

}  // namespace vidette

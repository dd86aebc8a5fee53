#pragma once

#include "gst/support/properties.hpp"
#include "job/option.hpp"

namespace vidette {

/// Binds the property of one row of the option table. `usual` is what a fraction reads as until it
/// is set.
template <typename Owner>
void declareOption(Properties& properties, const Option<Owner>& option, Owner& owner,
                   const std::string& help, float usual = 0) {
  const char* name = option.property;
  const auto blurb = [&](const char* more = "") { return g_intern_string((help + more).c_str()); };
  option.in(owner, ByType{[&](bool& member) { properties.flag(name, blurb(), member); },
                          [&](std::optional<float>& member) {
                            properties.fraction(name, blurb(), member, usual);
                          },
                          [&](std::vector<std::string>& member) {
                            properties.list(name, blurb(" (comma-separated)"), member);
                          },
                          [&](std::string& member) {
                            if (option.form != Form::Choice)
                              return properties.text(name, blurb(), member);
                            properties.word(name, blurb(), member, option.choices());
                          },
                          [&](int& member) {
                            const bool timed = option.form == Form::Milliseconds;
                            properties.scaled(name, blurb(timed ? ", in milliseconds" : ""), member,
                                              1, option.least, option.most);
                          },
                          [&](double& member) {
                            if (option.form != Form::Seconds)
                              return properties.real(name, blurb(), member, option.most);
                            properties.scaled(name, blurb(", in milliseconds"), member, 1000,
                                              option.least, option.most);
                          }});
  if (option.has(kLive)) properties.makeLastLive();
}

}  // namespace vidette

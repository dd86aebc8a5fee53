#pragma once

#include <string>
#include <string_view>

namespace vidette {

/// Respells what Python's repr() writes for dicts, lists, tuples, strings and numbers as JSON.
/// It checks nothing: what was malformed stays so, for the JSON parser to refuse.
std::string pythonLiteralToJson(std::string_view literal);

}  // namespace vidette

#pragma once

#include <functional>
#include <map>
#include <string>

namespace vidette::test {

/// Gives any bytes to the parsers of one kind. They may refuse them with an Error, and do no worse.
using Parser = std::function<void(const std::string& bytes)>;

const std::map<std::string, Parser>& parsers();

}  // namespace vidette::test

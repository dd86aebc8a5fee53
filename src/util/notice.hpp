#pragma once

#include <functional>
#include <string>

namespace vidette {

/// Takes a sentence that the user should see, such as what was assumed about a model.
using Notify = std::function<void(const std::string&)>;

}  // namespace vidette

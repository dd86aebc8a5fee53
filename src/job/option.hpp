#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The command line and the Python package include this and options.hpp, so both are headers alone.

namespace vidette {

/// How a value is written, where its type does not say.
enum class Form : std::uint8_t {
  Plain,         ///< A list of this form is names, with commas between them in text.
  Repeated,      ///< A list whose items may hold commas. The flag is given once for each.
  Choice,        ///< One of the words in the row's `value`.
  Path,          ///< In a job file, it is relative to that file.
  Model,         ///< A path, or a name.
  Location,      ///< A path, or a live source.
  Address,       ///< Text that may be a bare port number.
  Seconds,       ///< Such as 5m. An element takes milliseconds.
  Milliseconds,  ///< The same, but for that a bare number is milliseconds.
  Polygons,      ///< Like Repeated, but text is always one item, and an item may be a list.
  Dataset,       ///< A format, a colon and a path.
};

// Traits.
inline constexpr unsigned kLoadsModel = 1 << 0;   ///< It changes the loaded model.
inline constexpr unsigned kOfDecoding = 1 << 1;   ///< vdtpostprocess has it too.
inline constexpr unsigned kOfSelection = 1 << 2;  ///< vdtpreprocess has it too.
inline constexpr unsigned kLive = 1 << 3;         ///< Its property can change while playing.
inline constexpr unsigned kAllStages = 1 << 4;    ///< Its flag is for every stage.
inline constexpr unsigned kFirstStage = 1 << 5;
inline constexpr unsigned kAddsUp = 1 << 6;     ///< A source's list adds to the job's.
inline constexpr unsigned kPerSource = 1 << 7;  ///< A source can turn it off.
inline constexpr unsigned kOfCameras = 1 << 8;
inline constexpr unsigned kTable = 1 << 9;  ///< A file that several inputs can share.

inline constexpr const char* kNoFlag = "";

/// One setting, as every door sees it. Its default is the member's initial value.
template <typename Owner>
struct Option {
  using Member =
      std::variant<bool Owner::*, int Owner::*, double Owner::*, std::optional<float> Owner::*,
                   std::string Owner::*, std::vector<std::string> Owner::*>;

  const char* key;  ///< In job files. Python writes its dashes as underscores.
  Member member;
  const char* value;  ///< Stands for the value in help texts, such as "FILE".
  const char* help;
  Form form = Form::Plain;
  double least = 0;  ///< The default is allowed, even outside this range.
  double most = 0;   ///< For a list, of its items.
  unsigned traits = 0;
  const char* property = nullptr;  ///< The element's name for it. Null if no element has it.
  const char* flag = nullptr;      ///< If it is not "--" and the key.

  constexpr bool has(unsigned trait) const { return (traits & trait) != 0; }
  std::string flagName() const { return flag != nullptr ? flag : std::string("--") + key; }

  /// Calls `visit` with the member of `owner`.
  template <typename Held, typename Visit>
  decltype(auto) in(Held& owner, const Visit& visit) const {
    return std::visit([&](auto pointer) -> decltype(auto) { return visit(owner.*pointer); },
                      member);
  }

  bool isSameIn(const Owner& one, const Owner& other) const {
    return std::visit([&](auto pointer) { return one.*pointer == other.*pointer; }, member);
  }

  bool isSetIn(const Owner& owner) const { return !isSameIn(owner, Owner{}); }

  void copy(const Owner& from, Owner& to) const {
    std::visit([&](auto pointer) { to.*pointer = from.*pointer; }, member);
  }

  std::vector<std::string> choices() const {
    std::vector<std::string> words(1);
    for (const char letter : std::string_view(value)) {
      if (letter == '|') words.emplace_back();
      if (letter != '|') words.back() += letter;
    }
    return words;
  }
};

/// Null if there is none.
template <typename Table>
constexpr const auto* optionNamed(const Table& table, std::string_view key) {
  const auto found = std::ranges::find_if(table, [&](const auto& row) { return key == row.key; });
  return found != table.end() ? &*found : nullptr;
}

/// Makes one function of several, to visit a member of any type.
template <typename... Cases>
struct ByType : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
ByType(Cases...) -> ByType<Cases...>;

}  // namespace vidette

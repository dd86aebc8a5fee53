// The few functions that GCC 14's C++ library has and GCC 12's lacks. With these, the wheel runs on
// the system's own. It cannot bring one: two in a process, as beside PyTorch, corrupt each other.

#include <charconv>
#include <exception>
#include <ios>
#include <locale>
#include <string>

template void std::string::_M_replace_cold(char*, std::size_t, const char*, std::size_t,
                                           std::size_t);
template const std::__timepunct<char>* std::__try_use_facet(const std::locale&) noexcept;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the ABI's names.
extern "C" {

[[noreturn]] void __cxa_call_terminate(void* /*exception*/) noexcept {
  std::terminate();
}

void _ZSt21ios_base_library_initv() {}

// std::format refers to std::to_chars() for _Float128, of which Vidette formats none.
std::to_chars_result _ZSt8to_charsPcS_DF128_(char* /*first*/, char* last) {
  return {last, std::errc::not_supported};
}
[[gnu::alias("_ZSt8to_charsPcS_DF128_")]] std::to_chars_result
_ZSt8to_charsPcS_DF128_St12chars_format(char*, char*);
[[gnu::alias("_ZSt8to_charsPcS_DF128_")]] std::to_chars_result
_ZSt8to_charsPcS_DF128_St12chars_formati(char*, char*);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {
// Older libraries leave it to each program to start std::cout.
const std::ios_base::Init kStreams;  // NOLINT(bugprone-throwing-static-initialization)
}  // namespace

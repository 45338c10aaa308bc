#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

// Small operations on strings that the standard library lacks.
namespace warpwatch {

/// Without white space at either end.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// The parts of `text` between separators; none if it is empty.
std::vector<std::string> split(std::string_view text, char separator);

/// Changes only ASCII letters.
std::string lowercase(std::string_view text);

/// "1 run", "2 runs"
std::string counted(std::size_t count, std::string_view noun);

/// Whether the text is seven hexadecimal digits or more.
bool is_hash(std::string_view text);

/// The first ten digits of a commit's hash, or any other name whole.
std::string short_hash(const std::string& commit);

}  // namespace warpwatch

#include "roil/driver/shell.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <string_view>

namespace roil::driver {

std::string shell_quote(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("-_./=:+@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::optional<std::string> output_of(const std::vector<std::string>& command, Errors errors) {
  std::string line, output;
  for (const std::string& word : command) line += shell_quote(word) + ' ';
  if (errors == Errors::hidden) line += "2>/dev/null";
  std::FILE* pipe = popen(line.c_str(), "re");
  if (!pipe) return std::nullopt;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  if (pclose(pipe) != 0) return std::nullopt;
  return output;
}

}  // namespace roil::driver

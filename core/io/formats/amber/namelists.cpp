#include "roil/io/formats/amber/namelists.hpp"

#include <fmt/format.h>

#include "roil/io/text/records.hpp"
#include "roil/model/spelling.hpp"

namespace roil::amber {
namespace {

struct NamelistToken {
  std::string text, place;
  bool is_equals = false;
};

/// Appends the line's tokens. Returns whether the namelist ends on it.
bool read_tokens(std::string_view text, const TextLocation& location,
                 std::vector<NamelistToken>& tokens) {
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t,", at)) < text.size();) {
    const char first = text[at];
    if (first == '!' || first == '#') return false;
    if (first == '/' || first == '&' || first == '$') return true;
    if (first == '\'' || first == '"') {
      // Two quotes in a row stand for one.
      std::string quoted;
      do {
        const std::size_t end = text.find(first, at + 1);
        if (end == std::string_view::npos) location.fail("a quote is not closed on its line");
        quoted += text.substr(at + 1, end - at);
        at = end + 1;
      } while (at < text.size() && text[at] == first);
      quoted.pop_back();
      tokens.push_back({quoted, location.text()});
      continue;
    }
    const std::size_t end = first == '=' ? at + 1 : text.find_first_of(" \t,=/!", at);
    tokens.push_back({std::string(text.substr(at, end - at)), location.text(), first == '='});
    at = end;
  }
  return false;
}

/// A name is what stands before an equals sign, and its value is all up to the next name.
std::vector<Assignment> assignments_of(const std::vector<NamelistToken>& tokens) {
  const auto is_name = [&](std::size_t k) {
    return k + 1 < tokens.size() && tokens[k + 1].is_equals;
  };
  std::vector<Assignment> assignments;
  for (std::size_t k = 0; k < tokens.size();) {
    const NamelistToken& name = tokens[k];
    if (!is_name(k)) {
      assignments.push_back({name.place, "", name.text});
      ++k;
      continue;
    }
    std::string value;
    for (k += 2; k < tokens.size() && !is_name(k); ++k) value += tokens[k].text + " ";
    assignments.push_back({name.place, name.text, std::string(trim(value))});
  }
  return assignments;
}

}  // namespace

NamelistFile read_namelists(const std::filesystem::path& path) {
  TextFile file(path);
  NamelistFile result;
  while (const auto line = file.next_line()) {
    std::string_view text = trim(line->text);
    const std::string place = file.location().text();
    if (!text.starts_with('&') && !text.starts_with('$')) {
      const bool is_blank = text.empty() || text == "/" || text[0] == '!' || text[0] == '#';
      if (!result.namelists.empty() && !is_blank)
        result.lines.push_back({place, std::string(text)});
      continue;
    }
    const std::string name = lower_case(text.substr(1, text.find_first_of(" \t,/") - 1));
    if (name == "end") continue;
    text.remove_prefix(name.size() + 1);
    std::vector<NamelistToken> tokens;
    while (!read_tokens(text, file.location(), tokens)) {
      text = file.line(fmt::format("the '/' that ends &{}", printable(name)));
      if (trim(text).starts_with('&') && !lower_case(trim(text)).starts_with("&end")) {
        file.location().fail(fmt::format("&{} has not ended with a '/'", printable(name)));
      }
    }
    result.namelists.push_back({place, name, assignments_of(tokens)});
  }
  return result;
}

}  // namespace roil::amber

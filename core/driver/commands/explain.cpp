#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/core.h>

#include "roil/driver/commands/commands.hpp"
#include "roil/io/deck/key_docs.hpp"

namespace roil::driver {
namespace {

/// Indents the text, and wraps it to a terminal's width.
std::string wrapped(const std::string& text) {
  constexpr std::size_t width = 78;
  std::istringstream words(text);
  std::string lines, line;
  for (std::string word; words >> word; line += " " + word) {
    if (!line.empty() && line.size() + word.size() >= width)
      lines.append(" ").append(std::exchange(line, "")).append("\n");
  }
  return lines + " " + line + "\n";
}

/// Adds the keys below `path` to `fields`, and returns a line for each.
std::string list_keys(const std::vector<deck::KeyDoc>& entries, const std::string& path,
                      Report& fields) {
  std::vector<deck::KeyDoc> below = deck::key_docs_below(entries, path);
  std::vector<std::string> names;
  std::size_t width = 0;
  for (deck::KeyDoc& entry : below) {
    entry.path.erase(0, path.size() + !path.empty());
    width = std::max(width, entry.path.size());
  }
  std::string lines;
  for (const deck::KeyDoc& entry : below) {
    if (std::ranges::count(names, entry.path) > 0) continue;
    names.push_back(entry.path);
    lines += fmt::format("    {:<{}}  {}\n", entry.path, width, entry.help);
  }
  fields["keys"] = Report::list(names);
  return lines;
}

}  // namespace

void explain(const Program& program, const Options& options, Console& console) {
  const std::vector<deck::KeyDoc> entries = deck::document_keys(program.schema);
  Report result;
  std::string text;
  if (options.subject.empty()) {
    text = fmt::format("The keys at the top of a deck; '{} explain KEY' has more on each:\n{}",
                       program.name, list_keys(entries, "", result));
  } else {
    std::vector<Report> found;
    for (const deck::KeyDoc& entry : deck::find_key_docs(entries, options.subject)) {
      Report& fields = found.emplace_back();
      fields["key"] = entry.path;
      fields["meaning"] = entry.meaning;
      fields["takes"] = entry.takes;
      fields["default"] = entry.fallback;
      text += fmt::format("{}{}\n{}{}{}{}", text.empty() ? "" : "\n", entry.path,
                          wrapped(entry.meaning),
                          entry.fallback.empty() ? "" : wrapped("Default: " + entry.fallback),
                          wrapped("Takes: " + entry.takes), list_keys(entries, entry.path, fields));
    }
    result["entries"] = Report::list(found);
  }
  console.document(options.json ? result.to_json() : text);
}

}  // namespace roil::driver

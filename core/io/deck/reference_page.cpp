#include <fmt/core.h>

#include "roil/io/deck/key_docs.hpp"

namespace roil::deck {
namespace {

constexpr std::string_view table_head =
    "| Key | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n";

std::string table_row(const KeyDoc& entry, std::string_view name, std::string_view more = "") {
  std::string meaning;
  for (const char c : entry.meaning) meaning += c == '|' ? std::string("\\|") : std::string(1, c);
  return fmt::format("| `{}` | {} | {} | {}{} |\n", name, entry.takes, entry.fallback, meaning,
                     more);
}

std::string rows_below(const std::vector<KeyDoc>& entries, const std::string& path,
                       std::size_t prefix_length) {
  std::string rows;
  for (const KeyDoc& entry : key_docs_below(entries, path)) {
    const std::string name = entry.path.substr(prefix_length);
    rows += entry.same_as.empty()
                ? table_row(entry, name) + rows_below(entries, entry.path, prefix_length)
                : table_row(entry, name, fmt::format(" It has the keys of `{}`.", entry.same_as));
  }
  return rows;
}

}  // namespace

std::string reference_page(const Key& schema, const std::string& program) {
  const std::vector<KeyDoc> entries = document_keys(schema);
  std::string page = fmt::format(
      "# The keys of {0}\n\n`{0} generate reference` writes this page, and `{0} explain KEY` "
      "prints one entry. `NAME` stands for a name of your own.\n\n{1}",
      program, table_head);
  std::string sections;
  for (const KeyDoc& top : key_docs_below(entries, "")) {
    page += table_row(top, top.path);
    const std::string rows = rows_below(entries, top.path, top.path.size() + 1);
    if (!rows.empty()) sections += fmt::format("\n## {}\n\n{}{}", top.path, table_head, rows);
  }
  return page + sections;
}

}  // namespace roil::deck

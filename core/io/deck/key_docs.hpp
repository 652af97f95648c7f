#pragma once

// Documentation that is generated from the declarations of keys: `explain`, the reference page and
// the JSON schema.

#include <string>
#include <string_view>
#include <vector>

#include "roil/io/deck_key.hpp"

namespace roil::deck {

/// The documentation of one key.
struct KeyDoc {
  /// The full name, such as "output.views.NAME.every". List indices are left out.
  std::string path;
  /// The key's type, its default and its description, in Markdown.
  std::string takes, fallback, meaning;
  /// The short phrase that the description starts with.
  std::string help;
  /// The path of an earlier record that has the same keys, if there is one.
  std::string same_as;
};

/// Documents every key below `schema`, parents before their children. A path may appear several
/// times, with different conditions.
std::vector<KeyDoc> document_keys(const Key& schema);

/// The keys that `query` names, by a path as in a message or in --set, or by the end of a path.
/// Throws InputError if there is none.
std::vector<KeyDoc> find_key_docs(const std::vector<KeyDoc>& entries, std::string_view query);

/// The direct children of `path`. An empty path gives the top-level keys.
std::vector<KeyDoc> key_docs_below(const std::vector<KeyDoc>& entries, const std::string& path);

/// The reference of all keys, as a Markdown page.
std::string reference_page(const Key& schema, const std::string& program);

/// A JSON Schema (draft 7) for editors. It accepts every valid deck, and some invalid ones.
std::string json_schema(const Key& schema, const std::string& program);

/// The declaration of the items of a list or a table, through any nesting. Any other key gives
/// itself.
const Key& innermost_item(const Key& key);

/// A key's help, details and conditions, as whole sentences.
std::string describe_key(const Key& key);

}  // namespace roil::deck

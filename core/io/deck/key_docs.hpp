#pragma once

// What users can look up about keys, all from their declarations.

#include <string>
#include <string_view>
#include <vector>

#include "roil/io/deck_key.hpp"

namespace roil::deck {

/// A key in words.
struct Entry {
  /// Such as "output.views.NAME.every". The items of a list have no part of their own.
  std::string path;
  /// What it takes, what holds without it, and what it means.
  std::string takes, fallback, meaning;
  /// The help alone, which is a phrase.
  std::string help;
  /// The path of an earlier record that has the same keys, if there is one.
  std::string same_as;
};

/// Every key below `schema`, each before its own. A path may stand several times, with different
/// conditions.
std::vector<Entry> list_entries(const Key& schema);

/// Those that `query` names: by a path as in a message or in --set, or by the end of one. Throws
/// InputError if there is none.
std::vector<Entry> find_entries(const std::vector<Entry>& entries, std::string_view query);

/// Those right below `path`, which is empty for the top.
std::vector<Entry> entries_below(const std::vector<Entry>& entries, const std::string& path);

/// A page of Markdown.
std::string reference_page(const Key& schema, const std::string& program);

/// In JSON Schema's draft 7. It allows every deck that the program takes, and some that it doesn't.
std::string json_schema(const Key& schema, const std::string& program);

/// The key of a list's or a table's innermost items, or else `key`.
const Key& innermost(const Key& key);

/// Its help, details and conditions, as sentences.
std::string meaning_of(const Key& key);

}  // namespace roil::deck

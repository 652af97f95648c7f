#pragma once

// Loads a deck in two steps: `read_document` parses the YAML, and `resolve` validates it against
// the declared keys.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "roil/io/deck/node.hpp"
#include "roil/io/deck_key.hpp"
#include "roil/io/deck_value.hpp"
#include "roil/model/units.hpp"

namespace roil::deck {

/// Whether values of this kind have children.
constexpr bool is_container(Kind kind) {
  return kind == Kind::list || kind == Kind::record || kind == Kind::table;
}

/// Converts a validated value back to YAML nodes, with its defaults.
Node to_node(const Value& value);

/// The values of kind `file` in or below `value`.
std::vector<const Value*> files_of(const Value& value);

/// Whether `find_difference` also compares the keys that may change when a run resumes.
enum class Compare { everything, all_but_adjustable };
/// Whether `find_difference` compares defaults, which are final only once the program has read its
/// input files.
enum class Defaults { skip, compare };

/// Describes the first difference between a stored deck and the present one, with its location. A
/// stored deck spells out its defaults, so a default in `before` is a key that the stored deck
/// lacked. File paths are not compared: a path may change while the contents stay, and the reverse.
std::optional<std::string> find_difference(const Value& before, const Value& now, Compare compare,
                                           Defaults defaults = Defaults::compare);

/// A validated deck. It points into its schema, which must outlive it.
struct Deck {
  Value root;
  UnitSystem units;

  const Value& operator[](std::string_view key) const { return root[key]; }

  /// Takes back a default that the inputs show to have no meaning, such as "forces.cutoff" in
  /// vacuum. References to the other keys of its record end with that.
  void withdraw_default(std::string_view path);

  /// The deck as YAML, with every default spelled out and with absolute paths.
  std::string to_yaml() const { return deck::to_yaml(to_node(root)); }
};

/// Reads the file at `path`, and applies each "KEY=VALUE" in turn. Throws InputError.
Node read_document(const std::filesystem::path& path, const std::vector<std::string>& overrides);

/// Validates `document` against `schema`, a record with a choice called `units`. Paths are relative
/// to `folder`. Throws InputError, with place, key and cause.
Deck resolve(const Node& document, const Key& schema, const std::filesystem::path& folder);

}  // namespace roil::deck

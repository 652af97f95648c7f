#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "roil/io/deck/node.hpp"
#include "roil/io/deck_key.hpp"
#include "roil/io/deck_value.hpp"
#include "roil/model/units.hpp"

namespace roil::deck {

Node to_node(const Value& value);

/// The values of kind `file` in or below `value`.
std::vector<const Value*> files_of(const Value& value);

enum class Compare { everything, all_but_adjustable };
/// Defaults are final only once a program has read its inputs.
enum class Defaults { skip, compare };

/// The first difference, as a located message. `before` was resolved from a stored deck, so its
/// defaults are keys that the stored one lacked. Files are not compared: a path may change while
/// the contents stay, and the reverse.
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

  /// With every default, and absolute paths.
  std::string to_yaml() const { return deck::to_yaml(to_node(root)); }
};

/// Reads the file at `path`, and applies each "KEY=VALUE" in turn. Throws InputError.
Node read_document(const std::filesystem::path& path, const std::vector<std::string>& overrides);

/// Validates `document` against `schema`, a record with a choice called `units`. Paths are relative
/// to `folder`. Throws InputError, with place, key and cause.
Deck resolve(const Node& document, const Key& schema, const std::filesystem::path& folder);

}  // namespace roil::deck

#pragma once

// A deck's YAML as a tree with source locations, before any validation.

#include <string>
#include <string_view>
#include <vector>

namespace roil::deck {

/// A YAML node, with aliases and merge keys expanded.
struct Node {
  enum class Form { empty, scalar, list, map };

  Form form = Form::empty;
  std::string text;
  std::vector<Node> children;
  /// The source location: "FILE:LINE:COLUMN" or "--set KEY=VALUE".
  std::string place;
  /// For an entry of a map: its key, and the key's source location.
  std::string name, name_place;
  bool is_override = false;  ///< Whether --set gave this node.

  const Node* find(std::string_view key) const;
  /// The node at a path such as "solver.type", or an empty one.
  const Node& operator[](std::string_view path) const;
  explicit operator bool() const { return form != Form::empty; }
};

/// Parses one YAML document, which must be a map. `source` names its file in messages. Throws
/// InputError.
Node parse_yaml(const std::string& text, const std::string& source);

/// Parses a value that comes from no file, such as a default. All its nodes get the location
/// `place`.
Node parse_yaml_value(const std::string& text, const std::string& place);

std::string to_yaml(const Node& node);

/// The text of a scalar, or the texts of a list's items with `separator` between them.
std::string joined_text(const Node& node, std::string_view separator);

/// Applies "KEY=VALUE". A list's item is picked by its `name` or its index, and the value `null`
/// removes a key. Throws InputError.
void apply_override(Node& root, const std::string& assignment);

}  // namespace roil::deck

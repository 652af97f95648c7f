#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace roil::deck {

/// YAML as it was written, with aliases and merge keys expanded, and nothing yet validated.
struct Node {
  enum class Form { empty, scalar, list, map };

  Form form = Form::empty;
  std::string text;
  std::vector<Node> children;
  /// Where it stands, as "FILE:LINE:COLUMN" or "--set KEY=VALUE".
  std::string place;
  /// In a map: the key, and where that stands.
  std::string name, name_place;
  bool is_override = false;

  const Node* find(std::string_view key) const;
  /// The node at a path such as "solver.type", or an empty one.
  const Node& operator[](std::string_view path) const;
  explicit operator bool() const { return form != Form::empty; }
};

/// Reads one YAML document from the file called `source`. Throws InputError.
Node parse_yaml(const std::string& text, const std::string& source);

/// Reads a value that stands in no file. All its parts get `place` as theirs.
Node parse_yaml_value(const std::string& text, const std::string& place);

std::string to_yaml(const Node& node);

/// A scalar's text, or those of a list's items with `separator` between them.
std::string joined_text(const Node& node, std::string_view separator);

/// Applies "KEY=VALUE". A list's item is picked by its `name` or its index, and the value `null`
/// removes a key. Throws InputError.
void apply_override(Node& root, const std::string& assignment);

}  // namespace roil::deck

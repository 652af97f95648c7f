#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "roil/io/deck/node.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/spelling.hpp"

namespace roil::deck {
namespace {

using Form = Node::Form;

/// "stages[1].steps" and "stages.1.steps" both give stages, 1, steps.
std::vector<std::string> split_path(const std::string& path) {
  std::vector<std::string> names(1);
  for (const char c : path) {
    if (c == '.' || c == '[') {
      names.emplace_back();
    } else if (c != ']' && !(c == ' ' && names.back().empty())) {
      names.back() += c;
    }
  }
  return names;
}

/// Finds a list's item by its `name` key or by its index. The index one past the end is allowed,
/// and appends an item.
std::size_t item_index(const Node& list, const std::string& name, const std::string& place) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < list.children.size(); ++i) {
    const Node* item_name = list.children[i].find("name");
    if (item_name && item_name->text == name) return i;
    if (item_name) names.push_back(item_name->text);
  }
  std::size_t index = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), index);
  if (error != std::errc() || *stop != '\0' || index > list.children.size()) {
    throw InputError(
        fmt::format("{}: {} has no item '{}'{}", place, list.name, name, suggestion(name, names)));
  }
  return index;
}

/// The index of the child of `parent` that `name` picks. It is added if there is none.
std::size_t child_index(Node& parent, const std::string& name, const std::string& place) {
  if (parent.form == Form::scalar) {
    throw InputError(fmt::format("{}: {} is one value, with no '{}'", place, parent.name, name));
  }
  if (parent.form == Form::empty) parent.form = Form::map;
  std::size_t index = parent.children.size();
  if (parent.form == Form::list) {
    index = item_index(parent, name, place);
  } else if (const Node* found = parent.find(name)) {
    index = found - parent.children.data();
  }
  if (index == parent.children.size()) {
    parent.children.push_back({.place = place, .name = name, .name_place = place});
  }
  return index;
}

}  // namespace

void apply_override(Node& root, const std::string& assignment) {
  const std::string place = "--set " + assignment;
  const auto equals = assignment.find('=');
  const std::vector<std::string> names = split_path(assignment.substr(0, equals));
  if (equals == std::string::npos || equals + 1 == assignment.size() ||
      names.size() > limits::depth || std::find(names.begin(), names.end(), "") != names.end()) {
    throw InputError(place + ": expected KEY=VALUE, such as 'stages.production.steps=1000'");
  }
  Node* parent = &root;
  for (std::size_t i = 0; i + 1 < names.size(); ++i) {
    const std::size_t index = child_index(*parent, names[i], place);
    parent = &parent->children[index];
  }
  const std::size_t count = parent->children.size();
  const std::size_t index = child_index(*parent, names.back(), place);
  Node value = parse_yaml_value(assignment.substr(equals + 1), place);
  if (value.form == Form::empty) {
    if (index == count) throw InputError(place + ": the deck has no such key to remove");
    parent->children.erase(parent->children.begin() + index);
    return;
  }
  value.name = names.back();
  value.name_place = place;
  value.is_override = true;
  parent->children[index] = std::move(value);
}

}  // namespace roil::deck

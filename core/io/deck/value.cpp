#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "roil/io/deck/deck.hpp"

namespace roil::deck {

const Value* Value::find(std::string_view child) const {
  const auto found = std::find_if(children.begin(), children.end(),
                                  [&](const Value& value) { return value.name == child; });
  return found == children.end() ? nullptr : &*found;
}

const Value& Value::operator[](std::string_view child) const {
  const Value* found = find(child);
  if (!found) throw std::logic_error(fmt::format("'{}' has no key '{}'", path, child));
  return *found;
}

std::string Value::located(std::string_view message) const {
  return fmt::format("{}: {}{}{}", place, path, path.empty() ? "" : ": ", message);
}

Node to_node(const Value& value) {
  using Form = Node::Form;
  const Key& key = *value.key;
  // A bare value can stand only for a record's first key.
  if (key.allows_single && value.children.size() == 1 &&
      (key.kind == Kind::list || value.children[0].name == key.parts[0].name)) {
    Node single = to_node(value.children[0]);
    single.name = value.name;
    return single;
  }
  const Form container = key.kind == Kind::list ? Form::list : Form::map;
  Node node{.form = is_container(key.kind) && value.text.empty() ? container : Form::scalar,
            .text = value.text,
            .name = value.name};
  for (const Value& child : value.children) node.children.push_back(to_node(child));
  return node;
}

std::vector<const Value*> files_of(const Value& value) {
  if (value.key->kind == Kind::file) return {&value};
  std::vector<const Value*> found;
  for (const Value& child : value.children) {
    const std::vector<const Value*> below = files_of(child);
    found.insert(found.end(), below.begin(), below.end());
  }
  return found;
}

}  // namespace roil::deck

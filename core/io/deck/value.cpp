#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/core.h>

#include "roil/io/deck/deck.hpp"

namespace roil::deck {
namespace {

bool is_container(Kind kind) {
  return kind == Kind::list || kind == Kind::record || kind == Kind::table;
}

bool same_scalar(const Value& a, const Value& b) {
  if (a.is_expression || b.is_expression) return a.text == b.text;
  switch (a.key->kind) {
    case Kind::file:
    case Kind::folder:
      return true;
    case Kind::integer:
    case Kind::quantity:
    case Kind::interval:
      // The same value in another unit may differ in its last bit.
      return a.integer == b.integer && a.quantity == b.quantity &&
             a.interval_type == b.interval_type &&
             std::abs(a.number - b.number) <= 1e-14 * std::abs(a.number);
    default:
      return a.text == b.text;
  }
}

}  // namespace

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
  if (key.allows_single && value.children.size() == 1) {
    Node single = to_node(value.children[0]);
    single.name = value.name;
    return single;
  }
  const Form container = key.kind == Kind::list ? Form::list : Form::map;
  Node node{.form = is_container(key.kind) ? container : Form::scalar,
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

std::optional<std::string> find_difference(const Value& before, const Value& now, Compare compare,
                                           Defaults defaults) {
  if (!is_container(now.key->kind)) {
    if (same_scalar(before, now)) return std::nullopt;
    return now.located(fmt::format("is '{}', but was '{}'", now.text, before.text));
  }
  const auto is_compared = [&](const Value& value) {
    return compare == Compare::everything || !value.key->is_adjustable;
  };
  for (const Value& child : now.children) {
    if (!is_compared(child) || (child.is_default && defaults == Defaults::skip)) continue;
    const Value* earlier = before.find(child.name);
    if (!earlier || (earlier->is_default && !child.is_default && !is_container(child.key->kind))) {
      return child.located("was not given");
    }
    if (auto difference = find_difference(*earlier, child, compare, defaults)) return difference;
  }
  if (defaults == Defaults::skip) return std::nullopt;
  for (const Value& earlier : before.children) {
    if (is_compared(earlier) && !earlier.is_default && !now.find(earlier.name)) {
      return fmt::format("{}: {}: is missing, but was given", now.place, earlier.path);
    }
  }
  return std::nullopt;
}

}  // namespace roil::deck

#include "roil/io/deck/node.hpp"

#include <algorithm>

namespace roil::deck {

const Node* Node::find(std::string_view key) const {
  const auto found = std::find_if(children.begin(), children.end(),
                                  [&](const Node& child) { return child.name == key; });
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::operator[](std::string_view path) const {
  static const Node absent;
  const std::size_t dot = path.find('.');
  const Node* child = find(path.substr(0, dot));
  if (!child) return absent;
  return dot == std::string_view::npos ? *child : (*child)[path.substr(dot + 1)];
}

std::string joined_text(const Node& node, std::string_view separator) {
  std::string text = node.text;
  for (const Node& item : node.children)
    text.append(text.empty() ? "" : separator).append(item.text);
  return text;
}

}  // namespace roil::deck

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "roil/io/deck/node.hpp"
#include "roil/io/text/encoding.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/limits.hpp"

namespace roil::deck {
namespace {

using Form = Node::Form;
using PlaceOf = std::function<std::string(const YAML::Mark&)>;

[[noreturn]] void fail(const std::string& place, const std::string& message) {
  throw InputError(fmt::format("{}: {}", place, message));
}

/// The number of nodes, the memory and the depth of a node with all its descendants.
struct SubtreeSize {
  std::size_t values = 1, bytes = sizeof(Node), depth = 0;

  explicit SubtreeSize(const Node& node) {
    bytes += node.text.size() + node.name.size() + 2 * node.place.size();
    for (const Node& child : node.children) {
      const SubtreeSize part(child);
      values += part.values, bytes += part.bytes, depth = std::max(depth, part.depth + 1);
    }
  }
};

/// Between braces a comma ends a value, so "{tau: 0,5 ps}" reads as "tau: 0" and a key "5 ps".
void refuse_decimal_comma(const Node& map, const Node& entry) {
  if (map.children.empty() || entry.form != Form::empty) return;
  const Node& previous = map.children.back();
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  if (previous.text.empty() || !is_digit(previous.text.back()) || !is_digit(entry.name[0])) return;
  fail(previous.place,
       fmt::format("{}: '{},{}' has a comma; write numbers with a decimal point and no separators",
                   previous.name, previous.text, entry.name));
}

/// Applies a YAML merge key: adds the entries of `source` whose keys are not yet in `names`.
void merge_into(Node& map, const Node& source, std::set<std::string>& names) {
  if (source.form != Form::map) fail(source.place, "'<<' needs an alias of a map");
  for (const Node& entry : source.children) {
    if (names.insert(entry.name).second) map.children.push_back(entry);
  }
}

/// The parser gives a map's children as alternating keys and values. This turns them into named
/// entries, and applies merge keys.
void pair_keys_with_values(Node& map) {
  std::vector<Node> parts = std::exchange(map.children, {}), merged;
  std::set<std::string> names;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
    const Node& key = parts[i];
    Node& entry = parts[i + 1];
    if (key.form != Form::scalar) fail(key.place, "expected the name of a key");
    entry.name = key.text;
    entry.name_place = key.place;
    // The parser places a missing value at whatever follows it.
    if (entry.form == Form::empty) entry.place = key.place;
    refuse_decimal_comma(map, entry);
    if (key.text != "<<" && !names.insert(key.text).second) {
      fail(key.place,
           fmt::format("{}: given twice; first at {}", key.text, map.find(key.text)->name_place));
    }
    if (key.text != "<<") {
      map.children.push_back(std::move(entry));
    } else if (entry.form == Form::list) {
      merged.insert(merged.end(), entry.children.begin(), entry.children.end());
    } else {
      merged.push_back(std::move(entry));
    }
  }
  for (const Node& source : merged) merge_into(map, source, names);
}

/// Builds nodes from yaml-cpp's events. Its own YAML::Node would hide duplicate keys.
class NodeBuilder : public YAML::EventHandler {
 public:
  explicit NodeBuilder(PlaceOf place_of) : place_of_(std::move(place_of)) {}

  Node take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.form = Form::empty, .place = place_of_(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::string text = value.substr(0, value.find_last_not_of(" \t\r\n") + 1);
    add({.form = Form::scalar, .text = text, .place = place_of_(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(place_of_(mark), "this alias is inside its own anchor");
    const SubtreeSize copy = count_copy(found->second);
    require_depth(copy.depth, mark);
    values_ += copy.values - 1;
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    require_depth(1, mark);
    open_.push_back({{.form = Form::list, .place = place_of_(mark)}, anchor});
  }

  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    require_depth(1, mark);
    open_.push_back({{.form = Form::map, .place = place_of_(mark)}, anchor});
  }

  void OnSequenceEnd() override { close(); }

  void OnMapEnd() override {
    pair_keys_with_values(open_.back().node);
    close();
  }

 private:
  struct OpenContainer {
    Node node;
    YAML::anchor_t anchor;
  };

  void require_depth(std::size_t more, const YAML::Mark& mark) const {
    if (open_.size() + more <= limits::depth) return;
    fail(place_of_(mark),
         fmt::format("lists and maps nest deeper than the limit of {}", limits::depth));
  }

  /// Counts a copy against the limit of memory. A few lines of nested aliases can expand
  /// exponentially.
  SubtreeSize count_copy(const Node& node) {
    const SubtreeSize copy(node);
    if ((copied_bytes_ += copy.bytes) <= limits::deck_copied_bytes) return copy;
    fail(node.place, fmt::format("anchors and aliases expand past the limit of {} MB",
                                 limits::deck_copied_bytes / 1'000'000));
  }

  void close() {
    OpenContainer closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (++values_ > limits::deck_values)
      fail(node.place, fmt::format("more than {} values, which is the limit", limits::deck_values));
    if (anchor != YAML::NullAnchor) {
      count_copy(node);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().node.children.push_back(std::move(node));
    } else if (root_.form == Form::empty) {
      root_ = std::move(node);
    } else if (node.form != Form::empty) {
      fail(node.place, "a second YAML document starts here; a deck is one");
    }
  }

  PlaceOf place_of_;
  Node root_;
  std::vector<OpenContainer> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t values_ = 0, copied_bytes_ = 0;
};

/// Refuses tabs and no-break spaces where YAML needs plain spaces. The parser's own messages for
/// them are obscure.
void refuse_bad_whitespace(const std::string& text, const PlaceOf& place_of) {
  std::istringstream lines(text);
  YAML::Mark mark;
  for (std::string line; std::getline(lines, line); ++mark.line) {
    const auto refuse = [&](std::size_t column, const std::string& cause) {
      mark.column = static_cast<int>(column);
      fail(place_of(mark), cause);
    };
    const auto content = line.find_first_not_of(" \t\r");
    if (content == std::string::npos || line[content] == '#') continue;
    if (const auto tab = line.find('\t'); tab < content) {
      refuse(tab, "a tab indents this line; YAML needs spaces");
    }
    const auto blank = line.find("\u00A0");
    if (blank < line.find('#') && (blank == content || line[blank - 1] == ':')) {
      refuse(blank, "this is a no-break space, as in text from a web page; YAML needs a plain one");
    }
  }
}

Node parse(std::string text, const PlaceOf& place_of) {
  // YAML lets a carriage return end a line, but the parser doesn't.
  text = with_newlines(std::move(text));
  refuse_bad_whitespace(text, place_of);
  std::istringstream stream(text);
  NodeBuilder builder(place_of);
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    fail(place_of(error.mark),
         fmt::format("not valid YAML ({}); check the indentation, colons and brackets up to here",
                     error.msg));
  }
  return builder.take();
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.form == Form::scalar) {
    out << node.text;
    return;
  }
  const bool is_map = node.form == Form::map;
  const auto is_scalar = [](const Node& child) { return child.form == Form::scalar; };
  if (node.children.empty() ||
      (!is_map && std::all_of(node.children.begin(), node.children.end(), is_scalar))) {
    out << YAML::Flow;
  }
  out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Node& child : node.children) {
    if (is_map) out << YAML::Key << child.name << YAML::Value;
    emit(out, child);
  }
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

Node parse_yaml(const std::string& text, const std::string& source) {
  Node root = parse(text, [&](const YAML::Mark& mark) {
    return fmt::format("{}:{}:{}", source, mark.line + 1, mark.column + 1);
  });
  if (root.form == Form::empty) fail(source, "the deck is empty");
  if (root.form != Form::map) fail(root.place, "not a deck; expected lines of 'key: value'");
  return root;
}

Node parse_yaml_value(const std::string& text, const std::string& place) {
  return parse(text, [&](const YAML::Mark&) { return place; });
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + '\n';
}

}  // namespace roil::deck

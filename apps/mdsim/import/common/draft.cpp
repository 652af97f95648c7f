#include "roil/mdsim/import/common/draft.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/io/text/text_lines.hpp"

namespace roil::mdsim::importer {
namespace {

constexpr std::size_t line_width = 110;

bool is_control(char c) { return std::iscntrl(static_cast<unsigned char>(c)) != 0; }
bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

void write_comment(std::string& text, const std::string& comment, std::size_t indent) {
  TextLines lines(comment);
  while (const auto line = lines.next()) {
    std::string_view rest = line->text;
    while (!rest.empty()) {
      const std::size_t room = line_width - indent - 2;
      const std::size_t end = rest.size() <= room ? rest.size() : rest.rfind(' ', room);
      text += fmt::format("{:{}}# {}\n", "", indent, rest.substr(0, end));
      rest = end >= rest.size() ? "" : rest.substr(end + 1);
    }
  }
}

void write_nested_comments(std::string& text, const Entry& entry, std::size_t indent) {
  for (const Entry& child : entry.children) write_comment(text, child.comment, indent);
}

bool fits_on_line(const Entry& entry, std::size_t indent) {
  const auto is_leaf = [](const Entry& child) { return child.children.empty(); };
  return entry.children.empty() ||
         (indent > 0 && !entry.is_list && std::ranges::all_of(entry.children, is_leaf) &&
          indent + entry.name.size() + entry.flow().size() + 2 <= line_width);
}

/// `lead` replaces the end of the first line's indentation: it is "- " in a list's first key.
void write_entry(std::string& text, const Entry& entry, std::size_t indent, std::string_view lead) {
  const bool is_item = entry.name.empty();
  const bool is_short = fits_on_line(entry, indent) && !(is_item && entry.find("steps"));
  write_comment(text, entry.comment, indent - lead.size());
  if (is_short) write_nested_comments(text, entry, indent - lead.size());
  const std::string start = fmt::format("{:>{}}{}", lead, indent,
                                        is_item ? std::string("-") : yaml_text(entry.name) + ":");
  if (is_short) {
    text += fmt::format("{} {}\n", start, entry.flow());
    return;
  }
  if (!is_item) text += start + "\n";
  for (const Entry& child : entry.children) {
    write_entry(text, child, indent + 2, is_item && &child == &entry.children.front() ? "- " : "");
  }
}

}  // namespace

Entry& Entry::at(std::string_view path, const std::string& from) {
  const std::size_t dot = path.find('.');
  auto child = std::ranges::find(children, path.substr(0, dot), &Entry::name);
  if (child == children.end()) {
    child = children.insert(child, {.name = std::string(path.substr(0, dot)), .place = from});
  }
  return dot == std::string_view::npos ? *child : child->at(path.substr(dot + 1), from);
}

const Entry* Entry::find(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const auto child = std::ranges::find(children, path.substr(0, dot), &Entry::name);
  if (child == children.end()) return nullptr;
  return dot == std::string_view::npos ? &*child : child->find(path.substr(dot + 1));
}

void Entry::erase(std::string_view child) {
  children.remove_if([&](const Entry& entry) { return entry.name == child; });
}

Entry& Entry::set(std::string_view path, std::string yaml, const std::string& from) {
  Entry& entry = at(path, from);
  entry.value = std::move(yaml);
  entry.place = from;
  return entry;
}

Entry& Entry::append(std::string_view path, const std::string& from) {
  Entry& list = at(path, from);
  list.is_list = true;
  return list.children.emplace_back(Entry{.place = from});
}

Entry& Entry::note(const std::string& line) {
  std::string clean = line;
  std::ranges::replace_if(clean, is_control, ' ');
  if (comment.find(clean + "\n") == std::string::npos) comment += clean + "\n";
  return *this;
}

void Entry::merge(const Entry& other) {
  for (const Entry& child : other.children) {
    if (!find(child.name)) {
      children.push_back(child);
    } else if (!child.is_list) {
      at(child.name, child.place).merge(child);
    }
  }
}

std::string Entry::flow() const {
  if (!value.empty()) return value;
  std::vector<std::string> parts;
  for (const Entry& child : children) {
    parts.push_back(is_list ? child.flow() : yaml_text(child.name) + ": " + child.flow());
  }
  return is_list ? yaml_list(parts) : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

std::string deck_text(const Entry& deck) {
  std::string text;
  write_comment(text, deck.comment, 0);
  for (const char* name :
       {"units", "seed", "system", "forces", "alchemy", "variables", "stages", "output"}) {
    if (const Entry* entry = deck.find(name)) write_entry(text, *entry, 0, "");
  }
  return text;
}

deck::Node deck_document(const Entry& entry) {
  deck::Node node{.form = entry.is_list ? deck::Node::Form::list : deck::Node::Form::map,
                  .place = entry.place};
  if (!entry.value.empty()) node = deck::parse_yaml_value(entry.value, entry.place);
  for (const Entry& child : entry.children) node.children.push_back(deck_document(child));
  node.name = entry.name;
  node.name_place = entry.place;
  return node;
}

std::string yaml_text(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_alphanumeric(c) || std::string_view("_./+-= ").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain) && text == trim(text) &&
      text[0] != '-' && text != "null" && text != "Null" && text != "NULL") {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += is_control(c) ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

std::string yaml_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string yaml_number(double value, std::string_view unit) {
  return fmt::format("{:.12g}{}{}", value + 0.0, unit.empty() ? "" : " ", unit);
}

std::string plain_name(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(name, std::not_fn(is_alphanumeric), '_');
  return name;
}

std::string range_list(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::to_string(fmt::join(ranges, " "));
}

}  // namespace roil::mdsim::importer

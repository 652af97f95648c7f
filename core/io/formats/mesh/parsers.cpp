#include "roil/io/formats/mesh/parsers.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "roil/io/text/encoding.hpp"
#include "roil/io/text/text_lines.hpp"
#include "roil/model/errors.hpp"

namespace roil::mesh_files {
namespace {

/// Takes the next word off `text`. It is empty at the end.
std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const auto begin = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

template <class T>
std::optional<T> number_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(value)
                                                                  : std::nullopt;
}

[[noreturn]] void fail_in(const Line& line, const std::string& cause) {
  throw InputError(fmt::format("line {}: {}{}", line.number, cause,
                               line.terminated ? "" : "; the file is cut short"));
}

/// Takes three coordinates off `text`, and returns them with a space before each.
std::string take_point(std::string_view& text, const Line& line) {
  std::string point;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string_view word = take_word(text);
    if (word.empty()) fail_in(line, "a point needs three coordinates");
    if (const auto value = number_in<double>(word); !value || !std::isfinite(*value)) {
      fail_in(line, fmt::format("the coordinate '{:.30}' is not a finite number", word));
    }
    point.append(" ").append(word);
  }
  return point;
}

/// In lower case, and with a newline for a carriage return that has none after it.
void simplify_text(std::string& text) {
  if (is_utf16(text)) throw InputError("the text is UTF-16; save it as ASCII or UTF-8");
  text = decode_text(std::move(text), "the mesh");
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] >= 'A' && text[i] <= 'Z') text[i] += 'a' - 'A';
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
}

std::uint64_t whole_number(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    value = value * 256 + static_cast<unsigned char>(bytes[big_endian ? k : bytes.size() - 1 - k]);
  }
  return value;
}

std::string plain_text_stl(std::string text) {
  simplify_text(text);
  std::string plain = "solid\n";
  std::size_t corners = 0;
  bool begun = false, in_facet = false, ended = false;
  for (TextLines lines(text); const auto line = lines.next();) {
    std::string_view rest = line->text;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      // A name fills the rest of such a line.
      if (word.starts_with("solid") || word.starts_with("endsolid") || word == "end") {
        begun = true;
        ended = word.starts_with("end") && !in_facet;
        break;
      }
      if (word == "endloop" && corners != 3) {
        fail_in(*line, fmt::format("a facet has {} corners, not 3", corners));
      }
      if (word == "outer") plain += "facet normal 0 0 0\nouter loop\n";
      if (word == "vertex") plain += fmt::format("vertex{}\n", take_point(rest, *line));
      if (word == "endloop") plain += "endloop\nendfacet\n";
      corners = word == "outer" ? 0 : corners + (word == "vertex");
      in_facet = word == "facet" || (in_facet && word != "endfacet");
      ended &= !in_facet;
    }
  }
  if (!begun) throw InputError("it is no STL file: it is text, but has no line 'solid'");
  if (!ended) throw InputError("the file is cut short: it has no 'endsolid' at its end");
  return plain + "endsolid\n";
}

struct PlyProperty {
  /// In bytes. The count's is zero unless it is a list.
  std::size_t count_size, size;
};

struct PlyElement {
  std::string name;
  std::uint64_t count;
  std::vector<PlyProperty> properties;
};

std::size_t ply_size(std::string_view type) {
  static const std::map<std::string_view, std::size_t> sizes = {
      {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
      {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
      {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  const auto found = sizes.find(type);
  if (found == sizes.end()) throw InputError(fmt::format("'{:.30}' is no type of PLY", type));
  return found->second;
}

/// Takes one value off the body of a PLY file, and returns it if it is a whole number. A text
/// value goes into `plain`.
std::uint64_t take_ply_value(std::string_view& body, std::size_t size, std::string_view format,
                             std::string& plain) {
  const bool is_text = format == "ascii";
  const std::string_view value = is_text ? take_word(body) : body.substr(0, size);
  if (value.size() < (is_text ? 1 : size)) {
    throw InputError("the file is cut short: it has less than its header announces");
  }
  plain += value;
  if (!is_text) {
    body.remove_prefix(size);
    return whole_number(value, format == "binary_big_endian");
  }
  if (!number_in<double>(value)) throw InputError(fmt::format("'{:.30}' is not a number", value));
  plain += ' ';
  return number_in<std::uint64_t>(value).value_or(0);
}

}  // namespace

std::string plain_stl(std::string bytes) {
  constexpr std::size_t title = 80, header = 84, record = 50;
  // A binary file's title may start with "solid" too, but its count has a zero byte.
  const std::uint64_t count =
      bytes.size() < header ? 0 : whole_number(std::string_view(bytes).substr(title, 4), false);
  const bool fits = bytes.size() == header + count * record;
  if (!fits && (is_utf16(bytes) || bytes.find('\0') >= header + record)) {
    return plain_text_stl(std::move(bytes));
  }
  const std::size_t held = bytes.size() < header ? 0 : (bytes.size() - header) / record;
  if (bytes.size() < header || held < count) {
    throw InputError(fmt::format(
        "the file is cut short, or is no STL file: it holds {} of the {} triangles that its "
        "header announces",
        held, count));
  }
  // Programs that write as they go leave the count at zero.
  bytes.resize(header + (count > 0 ? count : held) * record);
  std::fill_n(bytes.begin(), title, '\0');
  // A triangle with no area often has NaN for its normal, which VTK 9.6 refuses. Roil needs none.
  for (std::size_t normal = header; normal < bytes.size(); normal += record)
    std::fill_n(&bytes[normal], 3 * sizeof(float), '\0');
  return bytes;
}

std::string plain_obj(std::string bytes) {
  simplify_text(bytes);
  std::string plain, statement;
  std::int64_t points = 0;
  for (TextLines lines(bytes); const auto line = lines.next();) {
    statement += line->text.substr(0, line->text.find('#'));
    if (statement.ends_with('\\')) {
      statement.back() = ' ';
      continue;
    }
    std::string_view rest = statement;
    const std::string_view kind = take_word(rest);
    if (kind == "v") {
      plain += fmt::format("v{}\n", take_point(rest, *line));
      ++points;
    } else if (kind == "f") {
      plain += 'f';
      int corners = 0;
      for (auto word = take_word(rest); !word.empty(); word = take_word(rest), ++corners) {
        const int index = number_in<int>(word.substr(0, word.find('/'))).value_or(0);
        if (index == 0 || index < -points) {
          fail_in(*line, fmt::format("'{:.30}' names no point", word));
        }
        // VTK reads lines of a limited length.
        if (corners % 32 == 31) plain += " \\\n";
        plain += fmt::format(" {}", index > 0 ? index : points + 1 + index);
      }
      if (corners < 3) fail_in(*line, "a face needs three corners");
      plain += '\n';
    }
    statement.clear();
  }
  if (points == 0) throw InputError("it is no OBJ file: it has no line 'v X Y Z'");
  return plain;
}

std::string plain_ply(std::string bytes) {
  if (!is_utf16(bytes)) bytes = decode_text(std::move(bytes), "the mesh");
  TextLines lines(bytes);
  if (const auto first = lines.next(); !first || first->text != "ply") {
    throw InputError("it is no PLY file: its first line is not 'ply'");
  }
  std::string plain = "ply\n";
  std::string_view format, body;
  std::vector<PlyElement> elements;
  // An element's name and a property's.
  std::set<std::pair<std::string, std::string_view>> declared;
  for (std::string_view kind; kind != "end_header";) {
    const auto line = lines.next();
    if (!line || !line->terminated) throw InputError("the file is cut short in its header");
    std::string_view rest = line->text;
    body = std::string_view(bytes).substr(bytes.find('\n', rest.data() - bytes.data()) + 1);
    kind = take_word(rest);
    const std::string_view first = take_word(rest), second = take_word(rest);
    if (kind == "format") {
      format = first;
    } else if (const auto count = number_in<std::uint64_t>(second); kind == "element" && count) {
      elements.push_back({std::string(first), *count});
    } else if (kind == "property" && !elements.empty()) {
      elements.back().properties.push_back(
          first == "list" ? PlyProperty{ply_size(second), ply_size(take_word(rest))}
                          : PlyProperty{0, ply_size(first)});
      declared.emplace(elements.back().name, first == "list" ? take_word(rest) : second);
    } else if (kind != "end_header") {
      continue;
    }
    plain.append(trim(line->text)).append("\n");
  }
  if (format != "ascii" && format != "binary_little_endian" && format != "binary_big_endian") {
    throw InputError(fmt::format("'{:.30}' is no format of PLY", format));
  }
  if (std::none_of(elements.begin(), elements.end(),
                   [](const PlyElement& each) { return each.name == "face" && each.count > 0; })) {
    throw InputError("it has no faces; a cloud of points must be made into a surface first");
  }
  if (!declared.contains({"vertex", "x"}) || !declared.contains({"vertex", "y"}) ||
      !declared.contains({"vertex", "z"})) {
    throw InputError("its vertices need the properties x, y and z");
  }
  if (!declared.contains({"face", "vertex_indices"}) &&
      !declared.contains({"face", "vertex_index"})) {
    throw InputError("its faces need the property vertex_indices");
  }

  for (const auto& [name, count, properties] : elements) {
    for (std::uint64_t row = 0; row < count && !properties.empty(); ++row) {
      for (const auto [count_size, size] : properties) {
        const auto values = count_size > 0 ? take_ply_value(body, count_size, format, plain) : 1;
        for (std::uint64_t k = 0; k < values; ++k) take_ply_value(body, size, format, plain);
      }
      if (format == "ascii") plain.back() = '\n';
    }
  }
  return plain;
}

}  // namespace roil::mesh_files

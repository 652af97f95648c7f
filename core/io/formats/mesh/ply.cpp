// PLY, the Stanford polygon format. A text header declares elements and their properties, and the
// body has their values as text or in binary. Only vertices' positions and faces' corners are kept.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/io/formats/mesh/tokens.hpp"
#include "roil/model/errors.hpp"

namespace roil::mesh_files {
namespace {

struct PlyType {
  enum Kind { signed_integer, unsigned_integer, real };

  Kind kind;
  std::size_t bytes;
};

struct PlyProperty {
  std::string_view name;
  PlyType type;
  /// Only for a list: the type of its length.
  std::optional<PlyType> length_type;
};

struct PlyElement {
  std::string_view name;
  std::uint64_t count;
  std::vector<PlyProperty> properties;

  const PlyProperty* find(std::string_view property, bool is_list) const {
    for (const PlyProperty& each : properties) {
      if (each.name == property && each.length_type.has_value() == is_list) return &each;
    }
    return nullptr;
  }
};

/// Its views point into the file's bytes.
struct PlyHeader {
  std::string_view format;
  std::vector<PlyElement> elements;
  /// All that follows the header.
  std::string_view body;

  const PlyElement* find(std::string_view element) const {
    const auto found = std::ranges::find(elements, element, &PlyElement::name);
    return found == elements.end() ? nullptr : &*found;
  }
};

PlyType ply_type(std::string_view name) {
  static const std::map<std::string_view, PlyType> types = {
      {"char", {PlyType::signed_integer, 1}},
      {"int8", {PlyType::signed_integer, 1}},
      {"short", {PlyType::signed_integer, 2}},
      {"int16", {PlyType::signed_integer, 2}},
      {"int", {PlyType::signed_integer, 4}},
      {"int32", {PlyType::signed_integer, 4}},
      {"uchar", {PlyType::unsigned_integer, 1}},
      {"uint8", {PlyType::unsigned_integer, 1}},
      {"ushort", {PlyType::unsigned_integer, 2}},
      {"uint16", {PlyType::unsigned_integer, 2}},
      {"uint", {PlyType::unsigned_integer, 4}},
      {"uint32", {PlyType::unsigned_integer, 4}},
      {"float", {PlyType::real, 4}},
      {"float32", {PlyType::real, 4}},
      {"double", {PlyType::real, 8}},
      {"float64", {PlyType::real, 8}}};
  const auto found = types.find(name);
  if (found == types.end()) throw InputError(fmt::format("'{:.30}' is no type of PLY", name));
  return found->second;
}

/// `words` is "TYPE NAME" or "list LENGTH_TYPE TYPE NAME".
PlyProperty parse_ply_property(std::string_view words) {
  PlyProperty property{};
  std::string_view type = take_word(words);
  if (type == "list") {
    property.length_type = ply_type(take_word(words));
    type = take_word(words);
  }
  property.type = ply_type(type);
  property.name = take_word(words);
  return property;
}

PlyHeader parse_ply_header(std::string_view bytes) {
  TextLines lines(bytes);
  if (const auto first = lines.next(); !first || first->text != "ply") {
    throw InputError("it is no PLY file: its first line is not 'ply'");
  }
  PlyHeader header;
  for (std::string_view keyword; keyword != "end_header";) {
    const auto line = lines.next();
    if (!line || !line->terminated) throw InputError("the file is cut short in its header");
    std::string_view rest = line->text;
    header.body = bytes.substr(bytes.find('\n', rest.data() - bytes.data()) + 1);
    keyword = take_word(rest);
    if (keyword == "format") {
      header.format = take_word(rest);
    } else if (keyword == "element") {
      const std::string_view name = take_word(rest);
      if (const auto count = to_number<std::uint64_t>(take_word(rest)))
        header.elements.push_back({name, *count});
    } else if (keyword == "property" && !header.elements.empty()) {
      header.elements.back().properties.push_back(parse_ply_property(rest));
    }
  }
  if (header.format != "ascii" && header.format != "binary_little_endian" &&
      header.format != "binary_big_endian") {
    throw InputError(fmt::format("'{:.30}' is no format of PLY", header.format));
  }
  return header;
}

/// Reads the values in the body, one after the other. A double holds any of them exactly.
class PlyValues {
 public:
  explicit PlyValues(const PlyHeader& header)
      : rest_(header.body),
        is_text_(header.format == "ascii"),
        is_big_endian_(header.format == "binary_big_endian") {}

  double next(PlyType type) { return is_text_ ? next_word(type) : next_binary(type); }

  /// A list's length or a point's index. It is -1 for a value that can be neither.
  std::int64_t next_index(PlyType type) {
    const double value = next(type);
    return value >= 0 && value < 0x1p53 ? static_cast<std::int64_t>(value) : -1;
  }

 private:
  [[noreturn]] static void fail_at_end() {
    throw InputError("the file is cut short: it has less than its header announces");
  }

  double next_word(PlyType type) {
    const std::string_view word = take_word(rest_);
    if (word.empty()) fail_at_end();
    const std::optional<double> value = to_number<double>(word);
    if (!value) throw InputError(fmt::format("'{:.30}' is not a number", word));
    return type.kind == PlyType::real ? *value : std::trunc(*value);
  }

  double next_binary(PlyType type) {
    if (rest_.size() < type.bytes) fail_at_end();
    const std::uint64_t bits = to_unsigned(rest_.substr(0, type.bytes), is_big_endian_);
    rest_.remove_prefix(type.bytes);
    if (type.kind == PlyType::unsigned_integer) return static_cast<double>(bits);
    if (type.kind == PlyType::signed_integer) {
      // The shift to the right extends the sign.
      const std::size_t unused_bits = 64 - 8 * type.bytes;
      return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    }
    if (type.bytes == sizeof(double)) return std::bit_cast<double>(bits);
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }

  std::string_view rest_;
  bool is_text_, is_big_endian_;
};

/// The element and the properties that hold the mesh.
struct PlyMeshLayout {
  const PlyElement* vertices;
  const PlyProperty* coordinates[3];
  const PlyProperty* corners;
};

PlyMeshLayout find_mesh_layout(const PlyHeader& header) {
  const PlyElement* faces = header.find("face");
  if (!faces || faces->count == 0)
    throw InputError("it has no faces; a cloud of points must be made into a surface first");
  PlyMeshLayout layout{.vertices = header.find("vertex")};
  for (int axis = 0; axis < 3; ++axis) {
    constexpr std::string_view names[] = {"x", "y", "z"};
    if (layout.vertices) layout.coordinates[axis] = layout.vertices->find(names[axis], false);
    if (!layout.coordinates[axis]) throw InputError("its vertices need the properties x, y and z");
  }
  layout.corners = faces->find("vertex_indices", true);
  if (!layout.corners) layout.corners = faces->find("vertex_index", true);
  if (!layout.corners) throw InputError("its faces need the property vertex_indices");
  return layout;
}

/// Reads one vertex, face or other element, and adds to `mesh` what belongs there.
void read_ply_element(const PlyElement& element, const PlyMeshLayout& layout, PlyValues& values,
                      PolygonMesh& mesh) {
  if (&element == layout.vertices) mesh.points.emplace_back();
  for (const PlyProperty& property : element.properties) {
    if (!property.length_type) {
      const double value = values.next(property.type);
      for (int axis = 0; axis < 3; ++axis) {
        if (&property == layout.coordinates[axis])
          mesh.points.back()[axis] = static_cast<float>(value);
      }
      continue;
    }
    const std::int64_t length = values.next_index(*property.length_type);
    if (length < 0)
      throw InputError(fmt::format("a list '{:.30}' has no valid length", property.name));
    const bool is_face = &property == layout.corners;
    for (std::int64_t k = 0; k < length; ++k) {
      const std::int64_t index = values.next_index(property.type);
      if (is_face) mesh.corners.push_back(index);
    }
    if (is_face) mesh.end_face();
  }
}

}  // namespace

PolygonMesh parse_ply(std::string_view bytes) {
  const PlyHeader header = parse_ply_header(bytes);
  const PlyMeshLayout layout = find_mesh_layout(header);
  PlyValues values(header);
  PolygonMesh mesh;
  for (const PlyElement& element : header.elements) {
    // An element with no property takes no bytes, so the file's size would not bound its count.
    if (element.properties.empty()) continue;
    for (std::uint64_t k = 0; k < element.count; ++k)
      read_ply_element(element, layout, values, mesh);
  }
  return mesh;
}

}  // namespace roil::mesh_files

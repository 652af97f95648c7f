#include "roil/io/formats/openmm/xml_file.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/text/records.hpp"

namespace roil::openmm {

XmlFile::XmlFile(const std::filesystem::path& path, std::string_view type) : file_(path) {
  const auto parsed = document_.load_buffer(file_.text().data(), file_.text().size());
  if (!parsed) {
    location_at(parsed.offset)
        .fail(fmt::format("this XML is damaged or cut short: {}", parsed.description()));
  }
  const std::string_view found = root().attribute("type").as_string(root().name());
  if (found == type) return;
  fail(root(), fmt::format("expected an OpenMM {}, as XmlSerializer writes it, but found '{}'",
                           type, printable(found)));
}

TextLocation XmlFile::location_at(std::ptrdiff_t offset) const {
  const std::string_view before = file_.text().substr(0, std::max<std::ptrdiff_t>(offset, 0));
  return {file_.name(),
          static_cast<std::size_t>(1 + std::count(before.begin(), before.end(), '\n'))};
}

double XmlFile::real(Node node, const std::string& attribute) const {
  const pugi::xml_attribute found = node.attribute(attribute.c_str());
  if (!found) fail(node, fmt::format("<{}> lacks '{}'", node.name(), attribute));
  try {
    return parse_real(trim(found.value()));
  } catch (const FieldError& error) {
    fail(node, fmt::format("{}: {}", attribute, error.what()));
  }
}

int XmlFile::index(Node node, const std::string& attribute, std::size_t count) const {
  const double value = real(node, attribute);
  if (value < 0 || value >= static_cast<double>(count) || value != static_cast<int>(value)) {
    fail(node, fmt::format("{}=\"{}\" is out of range: there are {}", attribute, value, count));
  }
  return static_cast<int>(value);
}

std::optional<Box> XmlFile::box() const {
  const Node edges = root().child("PeriodicBoxVectors");
  if (!edges) return std::nullopt;
  const auto edge = [&](const char* name) {
    if (!edges.child(name)) fail(edges, fmt::format("<PeriodicBoxVectors> lacks <{}>", name));
    return vector(edges.child(name));
  };
  Frame frame;
  if (set_box(location(edges), {edge("A"), edge("B"), edge("C")}, all_periodic, frame)) {
    fail(edges, "OpenMM's first edge lies along x, and its second in the xy plane");
  }
  return frame.box;
}

}  // namespace roil::openmm

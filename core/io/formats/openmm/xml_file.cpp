#include "roil/io/formats/openmm/xml_file.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace roil::openmm {

XmlFile::XmlFile(const std::filesystem::path& path, std::string_view type) : file_(path) {
  const auto parsed = document_.load_buffer(file_.text().data(), file_.text().size());
  if (!parsed) {
    place_at(parsed.offset)
        .fail(fmt::format("this XML is damaged or cut short: {}", parsed.description()));
  }
  const std::string_view found = root().attribute("type").as_string(root().name());
  if (found == type) return;
  fail(root(), fmt::format("expected an OpenMM {}, as XmlSerializer writes it, but found '{}'",
                           type, printable(found)));
}

Place XmlFile::place_at(std::ptrdiff_t offset) const {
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
  if (set_box(place(edges), {edge("A"), edge("B"), edge("C")}, all_periodic, frame)) {
    fail(edges, "OpenMM's first edge lies along x, and its second in the xy plane");
  }
  return frame.box;
}

std::string SystemReader::expression(Node force, const char* attribute) {
  std::string text = force.attribute(attribute).value();
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
  if (text.ends_with(';')) text.pop_back();
  return text;
}

std::string SystemReader::parameter(Node force, const char* list, std::string_view name) const {
  int number = 1;
  for (const Node entry : force.child(list)) {
    if (entry.attribute("name").value() == name) return "param" + std::to_string(number);
    ++number;
  }
  xml.fail(force, fmt::format("<{}> lacks '{}'", list, name));
}

void SystemReader::refuse_expression(Node force) const {
  xml.fail(force, fmt::format("Roil can't compute a {} with the energy '{}'",
                              force.attribute("type").value(), force.attribute("energy").value()));
}

void SystemReader::add_spring(HarmonicBond spring, Node force) {
  constexpr double longest_covalent = 0.3, softest_covalent = 2e4;  // nm, kJ/mol/nm^2
  const bool is_covalent = spring.length < longest_covalent && spring.k > softest_covalent;
  if (!is_covalent && is_periodic(force)) periodic_springs.push_back(spring.atoms);
  if (is_covalent && !is_periodic(force)) result.forces.direct_bonds.push_back(spring.atoms);
  spring.is_direct = !is_covalent && !is_periodic(force) && spring.k != 0;
  result.topology.bonded.add(spring);
}

void SystemReader::add_pair(const ScaledPair& pair, bool is_periodic) {
  if (pair.charge_product == 0 && pair.lennard_jones.c6 == 0 && pair.lennard_jones.c12 == 0) return;
  result.topology.scaled_pairs.push_back(pair);
  if (!is_periodic) direct_pairs.push_back(pair.atoms);
}

bool is_empty_custom_force(Node force) {
  const std::string_view type = force.attribute("type").value();
  const char* list = type == "CustomExternalForce"  ? "Particles"
                     : type == "CustomAngleForce"   ? "Angles"
                     : type == "CustomTorsionForce" ? "Torsions"
                                                    : "Bonds";
  return type.starts_with("Custom") && force.child(list) && !force.child(list).first_child();
}

CoordinateFile read_state(const std::filesystem::path& path) {
  const XmlFile xml(path, "State");
  Frame frame;
  for (const Node node : xml.root().child("Positions")) frame.positions.push_back(xml.vector(node));
  for (const Node node : xml.root().child("Velocities"))
    frame.velocities.push_back(xml.vector(node));
  if (frame.positions.empty()) xml.fail(xml.root(), "this State was saved without positions");
  if (!frame.velocities.empty() && frame.velocities.size() != frame.positions.size()) {
    xml.fail(xml.root().child("Velocities"), "there are not as many velocities as positions");
  }
  frame.box = xml.box();
  return {frame};
}

std::string state_text(const Frame& frame) {
  const auto element = [](std::string_view name, Vec3d r) {
    return fmt::format("\t\t<{} x=\"{}\" y=\"{}\" z=\"{}\"/>\n", name, r.x, r.y, r.z);
  };
  // OpenMM has a box even in vacuum, and this is its default.
  const Box box = frame.box.value_or(Box{}.scaled(2));
  std::string text = "<?xml version=\"1.0\" ?>\n<State time=\"0\" type=\"State\" version=\"1\">\n";
  text += fmt::format("\t<PeriodicBoxVectors>\n{}{}{}\t</PeriodicBoxVectors>\n\t<Positions>\n",
                      element("A", box.a), element("B", box.b), element("C", box.c));
  for (const Vec3d position : frame.positions) text += element("Position", position);
  text += "\t</Positions>\n";
  if (!frame.velocities.empty()) {
    text += "\t<Velocities>\n";
    for (const Vec3d velocity : frame.velocities) text += element("Velocity", velocity);
    text += "\t</Velocities>\n";
  }
  return text + "</State>\n";
}

}  // namespace roil::openmm

// Reads and writes a State: the box, the positions and the velocities.

#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/openmm/openmm.hpp"
#include "roil/io/formats/openmm/xml_file.hpp"

namespace roil::openmm {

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

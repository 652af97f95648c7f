#include "roil/io/formats/xyz/writer.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "roil/model/molecules/elements.hpp"

namespace roil::xyz {
namespace {

/// ASE takes nothing but elements as species.
std::string species(const Topology& topology, const Atom& atom) {
  if (atom.element != element::none) return std::string(element_symbol(atom.element));
  return topology.type_names.empty() || atom.mass == 0 ? "X" : topology.type_names[atom.type];
}

}  // namespace

std::string FrameFormat::properties(bool charges, bool move_mask) const {
  std::string text = "Properties=species:S:1:pos:R:3";
  if (velocities) text += ":velo:R:3";
  if (whole_state) text += ":masses:R:1";
  if (charges) text += ":initial_charges:R:1";
  if (move_mask) text += ":move_mask:L:1";
  for (const AtomColumn& column : columns) {
    text += fmt::format(":{}:R:{}", column.name, column.components);
  }
  return text;
}

std::string FrameFormat::text(const Topology& topology, const Frame& frame,
                              const std::string& remarks, const AtomValues& values) const {
  const std::vector<Atom>& atoms = topology.atoms;
  const bool charges = whole_state && std::any_of(atoms.begin(), atoms.end(), [](const Atom& atom) {
                         return atom.charge != 0;
                       });
  const bool move_mask = whole_state && std::ranges::any_of(atoms, &Atom::is_fixed);
  const bool is_per_femtosecond = velocities && !is_reduced && !is_per_picosecond;
  const double length = is_reduced ? 1 : 10, time = is_per_femtosecond ? 1000 : 1;
  std::string text = fmt::format("{}\n", atoms.size());
  const auto add = [&](double value) {
    text += whole_state ? fmt::format(" {}", value) : fmt::format(" {}", static_cast<float>(value));
  };
  const auto add_vector = [&](Vec3d vector) {
    for (int axis = 0; axis < 3; ++axis) add(vector[axis] * length);
  };

  if (frame.box) {
    text += "Lattice=";
    const std::size_t quote = text.size();
    for (const Vec3d edge : {frame.box->a, frame.box->b, frame.box->c}) add_vector(edge);
    text[quote] = '"';
    text += "\" ";
  }
  text += properties(charges, move_mask);
  if (is_per_femtosecond) text += fmt::format(" {}={}", velocity_unit_key, velocity_unit_name);
  const auto flag = [&](int axis) { return frame.box && periodic[axis] ? 'T' : 'F'; };
  text += fmt::format(" pbc=\"{} {} {}\"{}{}\n", flag(0), flag(1), flag(2),
                      remarks.empty() ? "" : " ", remarks);

  for (std::size_t i = 0; i < atoms.size(); ++i) {
    text += species(topology, atoms[i]);
    add_vector(frame.positions[i]);
    if (velocities) add_vector(frame.velocities.empty() ? Vec3d{} : frame.velocities[i] / time);
    if (whole_state) add(atoms[i].mass);
    if (charges) add(atoms[i].charge);
    if (move_mask) text += atoms[i].is_fixed ? " F" : " T";
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const int size = columns[c].components;
      for (int k = 0; k < size; ++k) add(values.at(c).at(i * size + k));
    }
    text += '\n';
  }
  return text;
}

}  // namespace roil::xyz

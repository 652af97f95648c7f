#include "roil/io/output/trajectory/contents.hpp"

#include <array>
#include <span>

namespace roil::trajectory {
namespace {

void flatten(std::span<const Vec3d> vectors, double scale, std::vector<float>& flat) {
  flat.resize(3 * vectors.size());
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      flat[3 * i + axis] = static_cast<float>(vectors[i][axis] * scale);
    }
  }
}

/// Stores the distinct names in the order of their first use, and each atom's index into them.
void add_names(Labels& labels, const std::string& subject, const std::vector<std::string>& names) {
  std::vector<std::string>& list = labels.name_lists[subject + "_names"];
  std::vector<std::int32_t>& indices = labels.per_atom[subject + "_name_index"];
  std::map<std::string, std::int32_t> index_of;
  for (const std::string& name : names) {
    const auto [entry, is_new] = index_of.try_emplace(name, list.size());
    if (is_new) list.push_back(name);
    indices.push_back(entry->second);
  }
}

}  // namespace

void StoredFrame::assign(std::int64_t new_step, double model_time, const Frame& frame,
                         const AtomValues& values, const TrajectorySettings& settings) {
  step = new_step;
  time = model_time * settings.time.scale;
  flatten(frame.positions, settings.length.scale, positions);
  if (settings.velocities) {
    flatten(frame.velocities, settings.length.scale / settings.time.scale, velocities);
    velocities.resize(positions.size());
  }
  if (settings.periodic) {
    const Box& cell = frame.box.value();
    flatten(std::array{cell.a, cell.b, cell.c}, settings.length.scale, box);
  }
  columns.resize(settings.columns.size());
  for (std::size_t c = 0; c < columns.size(); ++c) {
    columns[c].assign(values.at(c).begin(), values.at(c).end());
  }
}

Labels::Labels(const Topology& topology) : atoms(topology.atoms.size()) {
  for (const AtomPair& pair : topology.connections) {
    bonds.insert(bonds.end(), pair.begin(), pair.end());
  }
  auto& elements = per_atom["element"];
  auto& residues = per_atom["residue"];
  auto& residue_numbers = per_atom["resid"];
  auto& types = per_atom["type"];
  std::vector<std::string> atom_names, residue_names;
  for (const Atom& atom : topology.atoms) {
    elements.push_back(atom.element);
    residues.push_back(atom.residue);
    residue_numbers.push_back(topology.residue_number(atom.residue));
    types.push_back(atom.type);
    atom_names.push_back(atom.name);
    residue_names.push_back(topology.residue_names.empty() ? std::string()
                                                           : topology.residue_names[atom.residue]);
  }
  add_names(*this, "atom", atom_names);
  add_names(*this, "residue", residue_names);
}

}  // namespace roil::trajectory

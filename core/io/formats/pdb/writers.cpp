// Writes PDB and mmCIF files.

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/formats/pdb/pdb.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::pdb {
namespace {

/// Formats a coordinate with as many decimals as eight columns leave room for.
std::string coordinate(double value) {
  std::string text;
  for (int decimals = 3; decimals >= 0 && text.size() != 8; --decimals) {
    text = fmt::format("{:8.{}f}", value, decimals);
  }
  return text;
}

std::string symbol_of(const Atom& atom) {
  std::string symbol(atom.element == element::none ? "" : element_symbol(atom.element));
  if (symbol.size() == 2) symbol[1] += 'A' - 'a';
  return symbol;
}

char chain_of(const Topology& topology, const Atom& atom) {
  return topology.residue_chains.empty() ? 'A' : topology.residue_chains[atom.residue];
}

char insertion_of(const Topology& topology, const Atom& atom) {
  return topology.residue_insertions.empty() ? ' ' : topology.residue_insertions[atom.residue];
}

/// The CONECT records. Those of water are left out, since viewers know its bonds, and all are left
/// out if serial numbers overflow their five digits.
std::string connections_text(const Topology& topology) {
  const std::vector<bool> is_water = water_atoms(topology);
  std::string text;
  for (const auto& [i, j] : topology.connections) {
    if (is_water[i] || topology.atoms.size() > 99'999) continue;
    text += fmt::format("CONECT{:5}{:5}\n", i + 1, j + 1);
  }
  return text;
}

}  // namespace

std::string pdb_text(const Topology& topology, const Frame& frame, double scale) {
  std::string text = "REMARK   1 Written by Roil\n";
  if (const auto& box = frame.box) {
    const Vec3d angles = cell_angles(*box);
    text += fmt::format("CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n",
                        norm(box->a) * scale, norm(box->b) * scale, norm(box->c) * scale, angles.x,
                        angles.y, angles.z);
  }
  for (std::size_t i = 0; i < topology.atoms.size(); ++i) {
    const Atom& atom = topology.atoms[i];
    const std::string symbol = symbol_of(atom);
    // The element's symbol ends in the name's second column.
    const std::string name =
        atom.name.size() < 4 && symbol.size() < 2 ? ' ' + atom.name : atom.name;
    const Vec3d r = frame.positions[i] * scale;
    text += fmt::format(
        "ATOM  {:5} {:<4.4} {:<4.4}{}{:4}{}   {}{}{}  1.00  0.00          {:>2}\n",
        (i + 1) % 100'000, name, fmt::format("{:>3}", residue_name(topology, atom)),
        chain_of(topology, atom),
        std::max(topology.residue_number(atom.residue), -999) % residue_number_period,
        insertion_of(topology, atom), coordinate(r.x), coordinate(r.y), coordinate(r.z), symbol);
  }
  return text + connections_text(topology) + "END\n";
}

std::string mmcif_text(const Topology& topology, const Frame& frame, double scale) {
  std::string text = "data_roil\n";
  if (const auto& box = frame.box) {
    const Vec3d angles = cell_angles(*box);
    text += fmt::format(
        "_cell.length_a {:.5f}\n_cell.length_b {:.5f}\n_cell.length_c {:.5f}\n"
        "_cell.angle_alpha {:.5f}\n_cell.angle_beta {:.5f}\n_cell.angle_gamma {:.5f}\n",
        norm(box->a) * scale, norm(box->b) * scale, norm(box->c) * scale, angles.x, angles.y,
        angles.z);
  }
  text += "loop_\n";
  for (const char* tag :
       {"group_PDB", "id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id",
        "label_asym_id", "label_seq_id", "auth_seq_id", "pdbx_PDB_ins_code", "Cartn_x", "Cartn_y",
        "Cartn_z", "occupancy", "B_iso_or_equiv", "pdbx_PDB_model_num"}) {
    text += fmt::format("_atom_site.{}\n", tag);
  }
  for (std::size_t i = 0; i < topology.atoms.size(); ++i) {
    const Atom& atom = topology.atoms[i];
    const Vec3d r = frame.positions[i] * scale;
    const char chain = chain_of(topology, atom), insertion = insertion_of(topology, atom);
    text += fmt::format("ATOM {} {} \"{}\" . {} {} {} {} {} {:.5f} {:.5f} {:.5f} 1 0 1\n", i + 1,
                        element_symbol(atom.element), atom.name, residue_name(topology, atom),
                        chain == ' ' ? 'A' : chain, atom.residue + 1,
                        topology.residue_number(atom.residue), insertion == ' ' ? '?' : insertion,
                        r.x, r.y, r.z);
  }
  return text;
}

}  // namespace roil::pdb

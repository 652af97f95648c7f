#include <algorithm>

#include <fmt/core.h>

#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/water.hpp"

// Atoms must keep the file's order, also where residue numbers wrap. Libraries that build a
// hierarchy of chains and residues regroup those, so the columns are read here.
namespace roil::pdb {
namespace {

constexpr double angstrom = 0.1;
constexpr int residue_wrap = 10'000;

/// Columns count from 1, as in the format's specification.
std::string_view columns(std::string_view line, std::size_t first, std::size_t last) {
  return trim(line.substr(std::min(first - 1, line.size()), last - first + 1));
}

Vec3d three_numbers(const Place& place, std::string_view line, std::size_t first,
                    std::size_t width) {
  Vec3d numbers{};
  for (int k = 0; k < 3; ++k) {
    const std::size_t start = first + k * width, end = start + width - 1;
    if (line.size() < end)
      place.fail(fmt::format("expected a number in columns {} to {}", start, end));
    numbers[k] = place.real(columns(line, start, end));
  }
  return numbers;
}

/// Scripts seldom keep to the columns of this record, which matter only where numbers touch.
std::optional<Box> read_cell(const TextFile& file, std::string_view line) {
  const Record cell = file.split(line.substr(6));
  const bool in_columns = has_touching_numbers(cell.words);
  const Vec3d lengths = in_columns ? three_numbers(cell, line, 7, 9) : cell.vector(0);
  // A structure without a cell has one of 1 Å, or of none.
  if (std::max({lengths.x, lengths.y, lengths.z}) <= 1) return std::nullopt;
  return box_from_cell(cell, lengths * angstrom,
                       in_columns ? three_numbers(cell, line, 34, 7) : cell.vector(3));
}

/// As many decimals as eight columns leave room for.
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

/// Viewers know the bonds of water, and serial numbers have five digits.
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

CoordinateFile read_pdb(const std::filesystem::path& path) {
  TextFile file(path);
  CoordinateFile result;
  std::string_view residue, location;
  ResidueCounter numbers(residue_wrap);
  while (const auto next = file.next_line()) {
    const std::string_view line = next->text;
    if (line.starts_with("END") && !result.labels.empty()) break;
    if (line.starts_with("CRYST1")) result.frame.box = read_cell(file, line);
    if (!line.starts_with("ATOM") && !line.starts_with("HETATM")) continue;
    const Vec3d position = three_numbers(file.place(), line, 31, 8);
    // Of a residue's alternative locations, the first is taken.
    if (columns(line, 22, 27) != residue) location = "";
    residue = columns(line, 22, 27);
    const std::string_view alternative = columns(line, 17, 17);
    if (location.empty()) location = alternative;
    if (!alternative.empty() && alternative != location) continue;
    result.frame.positions.push_back(position * angstrom);
    result.labels.push_back({std::string(columns(line, 13, 16)), std::string(columns(line, 18, 21)),
                             std::string(columns(line, 18, 27)),
                             numbers.read(columns(line, 23, 26)), line[21], line[26]});
  }
  if (result.labels.empty()) file.fail_for_end("its first ATOM");
  return result;
}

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
    text += fmt::format("ATOM  {:5} {:<4.4} {:<4.4}{}{:4}{}   {}{}{}  1.00  0.00          {:>2}\n",
                        (i + 1) % 100'000, name, fmt::format("{:>3}", residue_name(topology, atom)),
                        chain_of(topology, atom),
                        std::max(topology.residue_number(atom.residue), -999) % residue_wrap,
                        insertion_of(topology, atom), coordinate(r.x), coordinate(r.y),
                        coordinate(r.z), symbol);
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

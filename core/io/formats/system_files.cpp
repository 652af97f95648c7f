#include "roil/io/formats/system_files.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/formats/amber/restart.hpp"
#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/io/formats/xyz/writer.hpp"
#include "roil/io/output/files/output_file.hpp"
#include "roil/model/errors.hpp"

namespace roil {
namespace {

namespace fs = std::filesystem;

/// What a format does, where it does it at all.
struct Format {
  std::string_view name, ending;
  bool takes_reduced_units;
  TopologyFile (*read_topology)(const fs::path&, const ReadOptions&);
  CoordinateFile (*read_coordinates)(const fs::path&, const ReadOptions&, std::size_t atoms);
  std::string (*text)(const Topology&, const Frame&, const ReadOptions&);
};

double to_angstroms(const ReadOptions& options) { return options.units.is_reduced() ? 1 : 10; }

/// In the order of `FileFormat`.
constexpr Format formats[] = {
    {"Amber", ".rst7", false, [](auto& path, auto&) { return amber::read_system(path); },
     [](auto& path, auto&, auto atoms) {
       return CoordinateFile{amber::read_coordinates(path, atoms)};
     },
     [](auto&, auto& frame, auto&) { return amber::restart_text(frame); }},
    {"GROMACS", ".gro", false, gromacs::read_top,
     [](auto& path, auto&, auto) { return gromacs::read_gro(path); },
     [](auto& topology, auto& frame, auto&) { return gromacs::gro_text(topology, frame); }},
    {"OpenMM", ".xml", false, [](auto& path, auto&) { return openmm::read_system(path); },
     [](auto& path, auto&, auto) { return openmm::read_state(path); },
     [](auto&, auto& frame, auto&) { return openmm::state_text(frame); }},
    {"LAMMPS", ".data", true, lammps::read_data,
     [](auto& path, auto& options, auto) { return lammps::read_data_coordinates(path, options); },
     lammps::data_text},
    {"extended XYZ", ".xyz", true, xyz::read_system,
     [](auto& path, auto& options, auto) { return xyz::read_frame(path, options); },
     [](auto& topology, auto& frame, auto& options) {
       return xyz::FrameFormat{options.units.is_reduced(), options.periodic,
                               !frame.velocities.empty(), true}
           .text(topology, frame);
     }},
    {"PDB", ".pdb", false, nullptr, [](auto& path, auto&, auto) { return pdb::read_pdb(path); },
     [](auto& topology, auto& frame, auto& options) {
       return pdb::pdb_text(topology, frame, to_angstroms(options));
     }},
    {"mmCIF", ".cif", false, nullptr, [](auto& path, auto&, auto) { return pdb::read_mmcif(path); },
     [](auto& topology, auto& frame, auto& options) {
       return pdb::mmcif_text(topology, frame, to_angstroms(options));
     }}};

const Format& row(FileFormat format) { return formats[static_cast<int>(format)]; }

/// A file of no known kind passes for Amber's, since an Amber restart has no mark of its own.
struct Recognised {
  FileFormat format = FileFormat::amber;
  bool is_only_topology = false, is_only_coordinates = false;
};

/// Files that users have beside those that Roil reads, and what to do about each.
void refuse_foreign_file(const TextFile& file, const Record& first_line) {
  const std::string_view start = file.text().substr(0, 64);
  const Place place{file.name(), 1};
  if (start.starts_with('\0') && start.find("VERSION ") != std::string_view::npos) {
    place.fail("Roil can't read a GROMACS .tpr; give it the .top and the .gro");
  }
  if (first_line.size() == 0) return;
  if (first_line[0] == "ITEM:") {
    place.fail("Roil can't read a LAMMPS dump; 'write_data' makes a data file");
  }
  if (first_line[0] == "PSF" && file.text().find("!NATOM") != std::string_view::npos) {
    place.fail("Roil can't read a PSF; ParmEd's 'chamber' makes a prmtop of it and its parameters");
  }
}

bool is_count(const Record& line) {
  return line.size() == 1 && line[0].find_first_not_of("0123456789") == std::string_view::npos;
}

/// What one line gives away. The first line of most formats is a free title.
std::optional<Recognised> recognise_line(std::string_view text, const Record& line) {
  const std::string_view first = line[0];
  if (first.starts_with("%FLAG") || first.starts_with("%VERSION"))
    return {{FileFormat::amber, true}};
  for (const char* tag : {"<?xml", "<System", "<State", "<ForceField"}) {
    if (first.starts_with(tag)) return {{FileFormat::openmm}};
  }
  if (line.line == 1) return std::nullopt;
  if (first.starts_with('[') || first.starts_with("#include")) return {{FileFormat::gromacs, true}};
  if (first.starts_with("_") && first.find('.') != std::string_view::npos)
    return {{FileFormat::mmcif, false, true}};
  if (text.size() >= 54 && (text.starts_with("ATOM ") || text.starts_with("HETATM"))) {
    return {{FileFormat::pdb, false, true}};
  }
  if (line.size() > 1 && looks_numeric(first) &&
      (line[1] == "atoms" || (line.size() > 2 && line[2] == "xlo"))) {
    return {{FileFormat::lammps}};
  }
  return std::nullopt;
}

Recognised recognise(const fs::path& path) {
  TextFile file(path);
  std::vector<Record> start;
  TextLines first_lines(file.text());
  while (start.size() < 3) start.push_back(file.split(first_lines.next().value_or(Line{}).text));
  refuse_foreign_file(file, start[0]);
  if (file.text().substr(0, 1024).find('\0') != std::string_view::npos) return {};
  const Record& atom = start[2];
  if (is_count(start[0]) && atom.size() > 3 && looks_numeric(atom[1]) && looks_numeric(atom[3]) &&
      atom[0].find('.') == std::string_view::npos) {
    return {FileFormat::xyz};
  }
  // An Amber restart has a count there too, but no labels before its first number.
  const std::size_t point = atom.joined().find('.');
  if (is_count(start[1]) && point > 6 && point != std::string::npos) {
    return {FileFormat::gromacs, false, true};
  }
  while (const auto line = file.next_line()) {
    const Record words = file.split(line->text);
    if (words.size() == 0) continue;
    if (const auto found = recognise_line(line->text, words)) return *found;
    if (line->number == 1 && line->text.size() >= 54 && words[0] == "ATOM")
      return {FileFormat::pdb, false, true};
  }
  if (is_count(start[0]) && !(start[1].size() > 0 && looks_numeric(start[1][0])))
    return {FileFormat::xyz};
  return {};
}

const Format& checked_row(FileFormat format, const fs::path& path, const ReadOptions& options) {
  if (options.units.is_reduced() && !row(format).takes_reduced_units) {
    throw InputError(
        fmt::format("{}:1: this is no LAMMPS data file or XYZ file, and other formats have units, "
                    "so they can't be read under '{}'",
                    path.string(), options.units.name()));
  }
  return row(format);
}

}  // namespace

std::string_view format_name(FileFormat format) { return row(format).name; }
std::string_view coordinate_ending(FileFormat format) { return row(format).ending; }

FileFormat recognise_format(const fs::path& path) {
  const Recognised found = recognise(path);
  // Amber's reader says what is wrong with a file of no known kind.
  if (found.format == FileFormat::amber && !found.is_only_topology) amber::read_prmtop(path);
  return found.format;
}

TopologyFile read_topology(const fs::path& path, const ReadOptions& options) {
  const Recognised found = recognise(path);
  if (found.is_only_coordinates) {
    throw InputError(
        fmt::format("{}:1: this {} file has coordinates but no force field; are "
                    "topology and coordinates swapped?",
                    path.string(), format_name(found.format)));
  }
  return checked_row(found.format, path, options).read_topology(path, options);
}

Coordinates read_coordinates(const fs::path& path, Topology& topology, const ReadOptions& options) {
  const Recognised found = recognise(path);
  if (found.is_only_topology && found.format != FileFormat::amber) {
    throw InputError(
        fmt::format("{}:1: this is a {} topology; are topology and coordinates swapped?",
                    path.string(), format_name(found.format)));
  }
  const std::size_t atoms = topology.atoms.size();
  CoordinateFile file =
      checked_row(found.format, path, options).read_coordinates(path, options, atoms);
  amber::check_atom_count(path.string() + ":1", file.frame.positions.size(), atoms);
  for (const int atom : file.fixed) topology.atoms[atom].is_fixed = true;
  const auto& names = topology.residue_names;
  if (std::all_of(names.begin(), names.end(), [](auto& name) { return name.empty(); })) {
    if (found.format == FileFormat::openmm) file.labels = label_molecules(topology);
    if (!file.labels.empty()) take_names(file.labels, topology);
  }
  if (!file.labels.empty()) take_residue_numbers(file.labels, topology);
  return {found.format, std::move(file.frame), file.periodic};
}

fs::path write_coordinates(const fs::path& stem, FileFormat format, const Topology& topology,
                           const Frame& frame, const ReadOptions& options) {
  fs::path path = stem;
  path += row(format).ending;
  replace_text(path, row(format).text(topology, frame, options));
  return path;
}

}  // namespace roil

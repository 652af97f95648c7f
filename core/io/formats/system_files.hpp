#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/prepare/stated_forces.hpp"
#include "roil/model/molecules/topology.hpp"
#include "roil/model/units.hpp"

// The files that describe a molecular system, in any format. Readers throw InputError, with a
// message that starts with the file and, in text, the line. Results are in the model's units.
namespace roil {

enum class FileFormat { amber, gromacs, openmm, lammps, xyz, pdb, mmcif };

/// Such as "GROMACS" or "extended XYZ".
std::string_view format_name(FileFormat format);

/// Judges a topology by its contents, and fails for one of no known kind.
FileFormat recognise_format(const std::filesystem::path& path);

/// What files leave unsaid.
struct ReadOptions {
  /// Of a LAMMPS data file, which needs metal, real or lj. Extended XYZ is in Å and amu unless
  /// they are reduced. Other formats have units of their own, and refuse reduced ones.
  UnitSystem units{"molecular"};
  /// For GROMACS: searched after the including file's folder, and before those of GMXLIB.
  std::vector<std::filesystem::path> include_dirs;
  std::vector<std::string> defines;  ///< For GROMACS: NAME or NAME=VALUE.
  /// For LAMMPS and XYZ: the element of each type, in order. They name the atoms, and give them
  /// masses where the file has none. An XYZ file's species are its types: in this order if there
  /// is one, and else in the order in which they first appear.
  std::vector<std::string> elements;
  /// For LAMMPS and XYZ: masses by type name, which take the place of the file's.
  std::map<std::string, double> masses;
  /// For XYZ: "A/fs" or "A/ps". If empty, the name of the column of velocities tells.
  std::string velocity_unit;
  /// For LAMMPS: tilts are reduced, and image flags count, only along these.
  Periodic periodic = all_periodic;
  LammpsOptions lammps;
  /// For LAMMPS and XYZ: the run began under release 0.1, and keeps what that release assumed where
  /// a file leaves something open.
  bool keeps_first_reading = false;
};

struct Coordinates {
  FileFormat format;
  /// The box is reduced, and its corner is at the origin. Image flags are applied, but molecules
  /// may be split across the box.
  Frame frame;
  std::optional<Periodic> periodic;  ///< Where the file says.
};

struct TopologyFile {
  FileFormat format;
  /// Nothing is constrained yet: what the file constrains is in `fixed_distances`. Only virtual
  /// sites have no mass, and each is connected to its first parent. A LAMMPS file's types are
  /// named by their labels, or else by their elements, or else "1", "2" and so on.
  Topology topology;
  std::optional<Coordinates> coordinates;  ///< Of a LAMMPS data file or an XYZ file.
  StatedForces forces;
  std::vector<PositionRestraint> restraints;    ///< One for each distinct `k`.
  std::vector<std::filesystem::path> included;  ///< The other files that were read.
  /// For the user: what was assumed, and what the file asks for that belongs to a deck's stages.
  std::vector<std::string> notes;
};

/// Reads an Amber or CHAMBER prmtop, a GROMACS .top, an OpenMM System, a LAMMPS data file or an
/// extended XYZ file. A term that Roil doesn't compute is refused by name.
TopologyFile read_topology(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads an Amber restart, a .gro, an OpenMM State, a LAMMPS data file, or the first frame of an
/// extended XYZ, PDB or mmCIF file, which must hold the atoms of `topology`. Where that has no
/// residue names of its own, as from an OpenMM System, it takes the file's names, or else gets a
/// residue for each molecule. The file's residue numbers replace those of `topology`, unless they
/// merely count from 1.
Coordinates read_coordinates(const std::filesystem::path& path, Topology& topology,
                             const ReadOptions& options = {});

/// Adds the groups of a GROMACS .ndx file to `topology.groups`, where a selection finds them as
/// "group NAME". Replication extends them to every copy.
void read_index_groups(const std::filesystem::path& path, Topology& topology);

/// Writes `frame` in one step, to `stem` plus the format's usual ending, and returns that path.
/// A LAMMPS data file takes its bonded sections and coefficients from `options.lammps.source`, if
/// there is one, repeated as often as the system was. Throws OutputError.
std::filesystem::path write_coordinates(const std::filesystem::path& stem, FileFormat format,
                                        const Topology& topology, const Frame& frame,
                                        const ReadOptions& options = {});

/// Such as ".gro".
std::string_view coordinate_ending(FileFormat format);

}  // namespace roil

#pragma once

#include <numbers>
#include <string>
#include <vector>

#include "roil/io/formats/system_files.hpp"
#include "roil/io/text/records.hpp"

// What each format gives to system_files.cpp, and what they share.
namespace roil {

inline constexpr double degree = std::numbers::pi / 180;

/// What a coordinate file calls an atom.
struct AtomLabel {
  std::string name, residue_name;
  std::string residue_id;  ///< It changes from one residue to the next.
  std::optional<int> residue_number;
  char chain = ' ', insertion = ' ';
};

struct CoordinateFile {
  Frame frame;
  std::optional<Periodic> periodic;
  std::vector<AtomLabel> labels;  ///< One for each atom, or none.
  std::vector<int> fixed;         ///< The atoms that the file holds in place, in ascending order.
};

/// From lengths in nm and angles in degrees. Fails where they make no cell.
Box box_from_cell(const Place& place, Vec3d lengths, Vec3d angles);

/// The angles alpha, beta and gamma of a box, in degrees.
Vec3d cell_angles(const Box& box);

/// Gives `frame` the box of any three edges, turning its atoms along with them. Returns whether
/// they had to turn.
bool set_box(const Place& place, const std::array<Vec3d, 3>& edges, Periodic periodic,
             Frame& frame);

/// An atom of a type that a file only names: with the element of that symbol, if there is one, and
/// the first mass among that of the options, `stated_mass` and the element's that isn't zero.
Atom atom_of_type(const std::string& name, std::string_view symbol, double stated_mass,
                  const ReadOptions& options);

/// The name of an atom's residue, or "MOL".
std::string_view residue_name(const Topology& topology, const Atom& atom);

namespace gromacs {
TopologyFile read_top(const std::filesystem::path& path, const ReadOptions& options);
CoordinateFile read_gro(const std::filesystem::path& path);
std::string gro_text(const Topology& topology, const Frame& frame);
}  // namespace gromacs

namespace lammps {
TopologyFile read_data(const std::filesystem::path& path, const ReadOptions& options);
CoordinateFile read_data_coordinates(const std::filesystem::path& path, const ReadOptions& options);
std::string data_text(const Topology& topology, const Frame& frame, const ReadOptions& options);
}  // namespace lammps

namespace openmm {
TopologyFile read_system(const std::filesystem::path& path);
CoordinateFile read_state(const std::filesystem::path& path);
std::string state_text(const Frame& frame);
}  // namespace openmm

namespace pdb {
CoordinateFile read_pdb(const std::filesystem::path& path);
CoordinateFile read_mmcif(const std::filesystem::path& path);
/// A length in the model's units, times `scale`, is the length in the file.
std::string pdb_text(const Topology& topology, const Frame& frame, double scale);
std::string mmcif_text(const Topology& topology, const Frame& frame, double scale);
}  // namespace pdb

namespace xyz {
TopologyFile read_system(const std::filesystem::path& path, const ReadOptions& options);
CoordinateFile read_frame(const std::filesystem::path& path, const ReadOptions& options);
}  // namespace xyz

}  // namespace roil

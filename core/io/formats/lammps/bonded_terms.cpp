#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/formats/lammps/bonded_types.hpp"
#include "roil/model/molecules/adjacency.hpp"

namespace roil::lammps {
namespace {

using Numbers = std::vector<double>;

// LAMMPS's harmonic terms have no factor of one half.
class TermReader {
 public:
  TermReader(const DataFile& file, const DataAtoms& atoms, Topology& topology)
      : file_(file), atoms_(atoms), topology_(topology), scales_(file.units) {}

  /// Calls `add(type, atoms, type.coefficients)` for each term.
  template <std::size_t size, class Add>
  void read(Kind kind, const LammpsOptions::Term& given, Add add) {
    if (file_.counts[kind] == 0) return;
    const BondedTypes types(file_, kind, given);
    for (const Record& row : file_.find(list_name(kind))->rows) {
      if (row.size() != size + 2) {
        row.fail(fmt::format("expected an id, a type and {} atoms, but found {} values", size,
                             row.size()));
      }
      std::array<int, size> atoms{};
      for (std::size_t k = 0; k < size; ++k) atoms[k] = atoms_.index(row, k + 2);
      require_distinct(row, atoms);
      if (kind == bond_kind) topology_.connections.push_back(ordered(atoms[0], atoms[1]));
      const BondedType& type = types.of(file_.type(kind, row, 1), row);
      if (!type.coefficients.empty()) (this->*add)(type, atoms, type.coefficients);
    }
  }

  void add_bond(const BondedType& type, AtomPair atoms, const Numbers& c) {
    // The style `zero` has no energy, but gives constraints their lengths and angles.
    if (type.is("zero")) return topology_.bonds.push_back(spring(atoms, 0, c[0]));
    if (type.is("harmonic")) return topology_.bonds.push_back(spring(atoms, c[0], c[1]));
    topology_.fene_bonds.push_back({atoms, stiffness(c[0]), c[1] * scales_.length,
                                    c[2] * scales_.energy, c[3] * scales_.length});
  }

  void add_angle(const BondedType& type, std::array<int, 3> atoms, const Numbers& c) {
    if (type.is("zero")) return topology_.angles.push_back({atoms, 0, c[0] * degree});
    if (type.is("cosine")) return topology_.bendings.push_back({atoms, c[0] * scales_.energy});
    topology_.angles.push_back({atoms, 2 * c[0] * scales_.energy, c[1] * degree});
    if (type.is("charmm") && c[2] != 0) {
      topology_.urey_bradley.push_back(spring({atoms[0], atoms[2]}, c[2], c[3]));
    }
  }

  void add_dihedral(const BondedType& type, std::array<int, 4> atoms, const Numbers& c) {
    if (type.is("harmonic")) {
      add_cosine(atoms, c[0], c[2], c[1] < 0 ? 180 : 0);
    } else if (type.is("opls")) {
      for (int n = 1; n <= 4; ++n) add_cosine(atoms, c[n - 1] / 2, n, n % 2 == 0 ? 180 : 0);
    } else if (type.is("fourier")) {
      for (std::size_t k = 1; k < c.size(); k += 3) add_cosine(atoms, c[k], c[k + 1], c[k + 2]);
    } else if (type.is("multi/harmonic") || type.is("nharmonic")) {
      const std::size_t first = type.is("nharmonic") ? 1 : 0;
      RbTorsion& term = topology_.rb_torsions.emplace_back(RbTorsion{atoms});
      for (std::size_t n = 0; first + n < c.size(); ++n) {
        term.coefficients[n] = c[first + n] * (n % 2 == 0 ? 1 : -1) * scales_.energy;
      }
    } else {
      add_cosine(atoms, c[0], c[1], c[2]);
      if (c[3] > 0) weighted_pairs.emplace_back(ordered(atoms[0], atoms[3]), c[3]);
    }
  }

  void add_improper(const BondedType& type, std::array<int, 4> atoms, const Numbers& c) {
    if (type.is("cvff")) return add_cosine(atoms, c[0], c[2], c[1] < 0 ? 180 : 0);
    topology_.impropers.push_back({atoms, 2 * c[0] * scales_.energy, c[1] * degree, true});
  }

  std::vector<std::pair<AtomPair, double>> weighted_pairs;

 private:
  double stiffness(double k) const { return k * scales_.energy / std::pow(scales_.length, 2); }

  Bond spring(AtomPair atoms, double k, double length) const {
    return {atoms, 2 * stiffness(k), length * scales_.length};
  }

  void add_cosine(std::array<int, 4> atoms, double k, double periodicity, double phase) {
    if (k != 0)
      topology_.torsions.push_back({atoms, k * scales_.energy, periodicity, phase * degree});
  }

  const DataFile& file_;
  const DataAtoms& atoms_;
  Topology& topology_;
  Scales scales_;
};

}  // namespace

std::vector<std::pair<AtomPair, double>> read_terms(const DataFile& file, const DataAtoms& atoms,
                                                    const LammpsOptions& options,
                                                    Topology& topology) {
  TermReader reader(file, atoms, topology);
  reader.read<2>(bond_kind, options.bond, &TermReader::add_bond);
  reader.read<3>(angle_kind, options.angle, &TermReader::add_angle);
  reader.read<4>(dihedral_kind, options.dihedral, &TermReader::add_dihedral);
  reader.read<4>(improper_kind, options.improper, &TermReader::add_improper);
  return std::move(reader.weighted_pairs);
}

}  // namespace roil::lammps

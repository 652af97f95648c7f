#include "roil/io/formats/lammps/bonded_terms.hpp"

#include <array>
#include <cstddef>
#include <span>

#include <fmt/core.h>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/bonded_types.hpp"
#include "roil/io/formats/lammps/data_atoms.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/adjacency.hpp"

namespace roil::lammps {
namespace {

/// The style `zero` has no energy, but its coefficient gives constraints a length or an angle.
void add_rest_value(Kind kind, const TermLine& line) {
  if (line.coefficients.empty()) return;
  if (kind == bond_kind) return line.add(HarmonicBond{line.atoms<2>(), 0, line.length(0)});
  line.add(HarmonicAngle{line.atoms<3>(), 0, line.angle(0)});
}

}  // namespace

std::vector<WeightedPair> read_bonded_terms(const DataFile& file, const DataAtoms& atoms,
                                            const LammpsOptions& options, Topology& topology) {
  const UnitScales scales(file.units);
  std::vector<WeightedPair> weighted_pairs;
  for (const Kind kind : bonded_kinds) {
    if (file.counts[kind] == 0) continue;
    const BondedTypes types(file, kind, options_for(kind, options));
    const std::size_t size = atoms_in_term[kind];
    for (const Record& row : file.find(list_name(kind))->rows) {
      if (row.size() != size + 2) {
        row.fail(fmt::format("expected an id, a type and {} atoms, but found {} values", size,
                             row.size()));
      }
      std::array<int, 4> storage{};
      const std::span<int> indices(storage.data(), size);
      for (std::size_t k = 0; k < size; ++k) indices[k] = atoms.index(row, k + 2);
      require_distinct(row, indices);
      if (kind == bond_kind) topology.connections.push_back(ordered(indices[0], indices[1]));
      const BondedType& type = types.of(file.type(kind, row, 1), row);
      const TermLine line{row,    options,  indices,       type.coefficients,
                          scales, topology, weighted_pairs};
      if (type.style) {
        type.style->add(line);
      } else {
        add_rest_value(kind, line);
      }
    }
  }
  return weighted_pairs;
}

}  // namespace roil::lammps

#include "roil/io/formats/amber/chamber_terms.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include <fmt/core.h>

#include "roil/io/formats/amber/index_section.hpp"
#include "roil/io/formats/amber/units.hpp"
#include "roil/io/formats/common/units.hpp"

namespace roil::amber {
namespace {

constexpr double pi = std::numbers::pi;

std::size_t count_in(const Section& section, std::size_t position, std::size_t size) {
  const int count = section.integers(size)[position];
  if (count < 0) section.fail(position, "a count can't be negative");
  return count;
}

/// Calls `visit(atoms, type)` for each term. Unlike the older lists, these count atoms from 1.
template <std::size_t size, class Visit>
void for_each_term(const Section& section, std::size_t terms, std::size_t types,
                   const Topology& topology, Visit visit) {
  const IndexSection list(section, terms * (size + 1));
  for (std::size_t position = 0; position < list.size(); position += size + 1) {
    std::array<int, size> atoms{};
    for (std::size_t k = 0; k < size; ++k)
      atoms[k] = list.index(position + k, topology.atoms.size(), "atom");
    visit(atoms, list.index(position + size, types, "parameter set"));
  }
}

}  // namespace

void read_cmaps(const PrmtopFile& file, Topology& topology) {
  const std::string prefix = file.find("CHARMM_CMAP_COUNT") ? "CHARMM_CMAP_" : "CMAP_";
  if (!file.find(prefix + "COUNT") && !file.find("CMAP_INDEX")) return;
  const Section& counts = file[prefix + "COUNT"];
  const std::size_t terms = count_in(counts, 0, 2), maps = count_in(counts, 1, 2);
  if (terms == 0) return;
  const IndexSection sizes(file[prefix + "RESOLUTION"], maps);
  for (std::size_t map = 0; map < maps; ++map) {
    const int size = sizes[map];
    if (size < 4) sizes.fail(map, "a map needs at least four points a side");
    CmapGrid& grid = topology.cmap_grids.emplace_back(CmapGrid{
        size, file[fmt::format("{}PARAMETER_{:02}", prefix, map + 1)].reals(std::size_t{1} * size *
                                                                            size)});
    for (double& energy : grid.energy) energy *= kcal;
  }
  for_each_term<5>(file[prefix + "INDEX"], terms, maps, topology,
                   [&](std::array<int, 5> atoms, int map) {
                     topology.bonded.add(CmapTorsion{atoms, map});
                   });
}

void read_charmm_terms(const PrmtopFile& file, Topology& topology) {
  if (file.find("CHARMM_UREY_BRADLEY_COUNT") || file.find("CHARMM_UREY_BRADLEY")) {
    const Section& counts = file["CHARMM_UREY_BRADLEY_COUNT"];
    const std::size_t types = count_in(counts, 1, 2);
    const auto k = file["CHARMM_UREY_BRADLEY_FORCE_CONSTANT"].reals(types);
    const auto lengths = file["CHARMM_UREY_BRADLEY_EQUIL_VALUE"].reals(types);
    for_each_term<2>(
        file["CHARMM_UREY_BRADLEY"], count_in(counts, 0, 2), types, topology,
        [&](AtomPair atoms, int type) {
          topology.bonded.add(UreyBradley{atoms, 2 * k[type] * kcal / (angstrom * angstrom),
                                          lengths[type] * angstrom});
        });
  }
  if (!file.find("CHARMM_NUM_IMPROPERS") && !file.find("CHARMM_IMPROPERS")) return;
  const std::size_t types = count_in(file["CHARMM_NUM_IMPR_TYPES"], 0, 1);
  const auto k = file["CHARMM_IMPROPER_FORCE_CONSTANT"].reals(types);
  const auto phases = file["CHARMM_IMPROPER_PHASE"].reals(types);
  for_each_term<4>(
      file["CHARMM_IMPROPERS"], count_in(file["CHARMM_NUM_IMPROPERS"], 0, 1), types, topology,
      [&](std::array<int, 4> atoms, int type) {
        // Old versions of ParmEd wrote degrees.
        const double unit = std::abs(phases[type]) > 2 * pi ? pi / 180 : 1;
        topology.bonded.add(HarmonicImproper{atoms, 2 * k[type] * kcal, phases[type] * unit});
      });
}

}  // namespace roil::amber

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "roil/md/context.hpp"

namespace roil::testing {

struct Sample {
  Topology topology;
  Frame frame;
  md::ForceSettings forces{.cutoff = 0.7};

  std::unique_ptr<md::Context> context(Device& device,
                                       md::Precision precision = md::Precision::mixed,
                                       std::uint64_t seed = 1) const {
    return md::Context::create(device, topology, frame, forces, precision, seed);
  }
};

enum class Cell { cubic, triclinic, none };

/// On a grid of `edge`^3 sites, in random orientations: water, and at every seventh site a charged
/// atom with none to four hydrogens or a chain of four. Its Lennard-Jones terms follow no mixing
/// rule. A `rigid` one has constraints on all bonds to hydrogen.
Sample solution(int edge, Cell cell, bool rigid);

/// A face-centred Lennard-Jones crystal in reduced units, with a cutoff of 2.5.
Sample crystal(int cells, double density);

/// Atoms of unit mass that don't interact, in reduced units.
Sample ideal_gas(int atoms, double density);

/// Gives a solution a state that dynamics can start from.
void minimize(md::Context& context);

/// Without the dispersion correction.
double potential_energy(const md::Observables& observables);

/// The RMS difference over the RMS of `expected`.
double relative_error(const std::vector<Vec3d>& actual, const std::vector<Vec3d>& expected);

}  // namespace roil::testing

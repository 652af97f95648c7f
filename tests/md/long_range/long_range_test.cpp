// Lennard-Jones PME, the slab correction and the 12-6-4 potential.

#include <cmath>
#include <numbers>

#include "md/gradients.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

ROIL_TEST_ON_EACH_BACKEND(LongRange);

Sample with_lj_pme(Sample sample, double tolerance) {
  sample.forces.lj_pme_remainder = 2 * tolerance;
  sample.forces.pme_force_error = 1000 * tolerance;
  return sample;
}

Sample with_c4(Sample sample) {
  const int types = sample.topology.type_count;
  // Type 1 has no other Lennard-Jones term.
  for (int k = 0; k < types * types; ++k)
    sample.topology.c4.push_back(k / types == 2 || k % types == 2 ? 2e-3 : 0);
  return sample;
}

/// A charged film, whose box has this height.
Sample film_in(double height, bool is_periodic) {
  Sample sample = solution(5, Cell::cubic, false);
  // The sample's molecules lie in many images of its box.
  std::vector<Vec3d>& r = sample.frame.positions;
  const double edge = sample.frame.box->c.z;
  double shift = 0;
  for (std::size_t k = 0; k < r.size(); ++k) {
    if (k == 0 || sample.topology.atoms[k].residue != sample.topology.atoms[k - 1].residue)
      shift = edge * std::floor(r[k].z / edge + 0.1);
    r[k].z -= shift;
  }
  sample.frame.box->c.z = height;
  sample.forces.periodic[2] = is_periodic;
  sample.forces.slab_correction = true;
  sample.forces.dispersion_correction = false;
  sample.forces.pme_force_error = 1e-3;
  return sample;
}

TEST_P(LongRange, LennardJonesPmeGivesTheLatticeSumOfACrystal) {
  // The sum of r^-6 over a face-centred lattice with a spacing of one (Lennard-Jones and Ingham,
  // Proc. R. Soc. A 107, 636). The crystal has c6 = 4, and no repulsion here.
  constexpr double lattice_sum = 14.45392;
  Sample sample = crystal(5, std::numbers::sqrt2);
  sample.topology.lennard_jones[0].c12 = 0;
  sample.forces.lj_modifier = md::LjModifier::none;
  sample.forces.lj_pme_remainder = 1e-6;
  sample.forces.pme_force_error = 1e-4;
  const md::Observables found = sample.context(device(), md::Precision::double_)->observe();
  const double expected = -2 * lattice_sum * sample.topology.atoms.size();
  EXPECT_NEAR(found.energy[md::term::lj], expected, 1e-6 * -expected);
  EXPECT_NEAR(found.pressure * found.volume, 2 * expected, 1e-5 * -expected);
  EXPECT_NEAR(found.dispersion_correction, 0, 1e-9);
}

TEST_P(LongRange, LennardJonesPmeIsConsistent) {
  expect_consistent(with_lj_pme(solution(6, Cell::triclinic, false), 5e-4), device());
}

TEST_P(LongRange, LennardJonesPmeMeetsItsToleranceInSteps) {
  // Without charges, nothing hides its error. A step takes the kernels that sum no energy.
  Sample sample = solution(8, Cell::cubic, false);
  for (Atom& atom : sample.topology.atoms) atom.charge = 0;
  const auto kicks = [&](const Sample& chosen, md::Precision precision) {
    const auto context = chosen.context(device(), precision);
    context->begin({md::Dynamics{1e-5}}, 0);
    context->advance(1);
    std::vector<Vec3d> forces = context->frame().velocities;
    for (std::size_t k = 0; k < forces.size(); ++k)
      forces[k] *= chosen.topology.atoms[k].mass / 1e-5;
    return forces;
  };
  const auto exact = kicks(with_lj_pme(sample, 1e-6), md::Precision::double_);
  const auto rms_error = [&](const Sample& chosen) {
    const auto found = kicks(chosen, md::Precision::mixed);
    double squares = 0;
    for (std::size_t k = 0; k < exact.size(); ++k) squares += norm_squared(found[k] - exact[k]);
    return std::sqrt(squares / exact.size());
  };
  const double error = rms_error(with_lj_pme(sample, 5e-4));
  EXPECT_LT(error, 0.05);
  EXPECT_LT(error, rms_error(sample) / 2) << "which is the error of a plain cutoff";
}

TEST_P(LongRange, InverseFourthPowersAreThoseOfADirectSum) {
  Sample plain = solution(6, Cell::triclinic, false);
  plain.forces.lj_modifier = md::LjModifier::none;
  const Sample sample = with_c4(plain);
  const Topology& topology = sample.topology;
  double expected = 0;
  for (int a = 0; a < std::ssize(topology.atoms); ++a) {
    for (int b = 0; b < a; ++b) {
      const auto& r = sample.frame.positions;
      const double distance = norm(sample.frame.box->minimum_image(r[a] - r[b]));
      if (distance >= sample.forces.cutoff ||
          topology.atoms[a].residue == topology.atoms[b].residue)
        continue;
      expected -=
          topology.c4[topology.atoms[a].type * topology.type_count + topology.atoms[b].type] /
          std::pow(distance, 4);
    }
  }
  const auto energy = [&](const Sample& chosen) {
    return chosen.context(device(), md::Precision::double_)->observe().energy[md::term::lj];
  };
  EXPECT_NEAR(energy(sample) - energy(plain), expected, 1e-9 * -expected);
  expect_consistent(with_c4(solution(6, Cell::triclinic, false)), device());
}

TEST_P(LongRange, SlabCorrectionIsConsistent) {
  Sample periodic = film_in(4, true), open = film_in(2, false);
  periodic.forces.pme_force_error = open.forces.pme_force_error = 0.05;
  expect_consistent(periodic, device());
  expect_consistent(open, device());
}

TEST_P(LongRange, ChargedSlabFeelsNoImages) {
  const auto forces = [&](const Sample& sample) {
    return sample.context(device(), md::Precision::double_)->forces();
  };
  const auto energy = [&](const Sample& sample) {
    return sample.context(device(), md::Precision::double_)->observe().energy[md::term::coulomb];
  };
  const Sample low = film_in(5, true), high = film_in(9, true), open = film_in(1.6, false);
  for (const Sample* other : {&high, &open}) {
    EXPECT_LT(relative_error(forces(*other), forces(low)), 1e-6);
    EXPECT_NEAR(energy(*other), energy(low), 0.01);
  }
  Sample uncorrected = low;
  uncorrected.forces.slab_correction = false;
  EXPECT_GT(relative_error(forces(uncorrected), forces(low)), 1e-4);
}

}  // namespace
}  // namespace roil::testing

#include <numbers>

#include "md/gradients.hpp"
#include "roil/md/forces/alchemy/state_energies.hpp"
#include "roil/model/molecules/alchemy/decoupling.hpp"
#include "roil/model/molecules/alchemy/end_states.hpp"
#include "roil/model/molecules/alchemy/perturbed_terms.hpp"
#include "roil/model/molecules/builders/replicate.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::Precision;

ROIL_TEST_ON_EACH_BACKEND(Alchemical);

/// The atoms of the sites of a solution that hold no water: an ion, some stars and a chain.
std::vector<int> solute_atoms(const Topology& topology) {
  std::vector<int> atoms;
  for (int atom = 0; atom < std::ssize(topology.atoms); ++atom) {
    if (topology.residue_names[topology.atoms[atom].residue] == "SOL") atoms.push_back(atom);
  }
  return atoms;
}

/// Each solute atom gets another charge, which changes the net charge, and every third loses its
/// Lennard-Jones terms. The first chain's torsion and 1-4 pair change too.
Alchemy mutation(Sample& sample, SoftCore soft_core) {
  Topology& topology = sample.topology;
  const int bare_type = 1;
  for (const int atom : solute_atoms(topology)) {
    const Atom& in_a = topology.atoms[atom];
    topology.state_b.atoms.push_back({atom, in_a.mass, atom % 3 == 0 ? 0 : 0.07 - in_a.charge / 2,
                                      atom % 3 == 0 ? bare_type : in_a.type});
  }
  const PeriodicTorsion torsion = topology.bonded.of<PeriodicTorsion>()[0];
  topology.state_b.terms.push_back(perturbed_term(torsion, {torsion.atoms, 7, 3, 0}));
  const ScaledPair pair = topology.scaled_pairs[0];
  topology.state_b.scaled_pairs.push_back(
      {pair.atoms, {pair.charge_product, 0.1}, {pair.lennard_jones, {}}});
  Alchemy alchemy{.soft_core = soft_core,
                  .states = {{0.3, 0.4, 0.6, 0.7}, {}, {1, 1, 1, 1}, {0.9, 0.2, 0.1, 0}}};
  take_end_states(topology, alchemy);
  return alchemy;
}

Sample mutated(Sample sample, SoftCore soft_core = {.coulomb = true}) {
  // A strained box gets another splitting, so PME's error enters the finite differences.
  sample.forces.pme_force_error = 0.002;
  Alchemy alchemy = mutation(sample, soft_core);
  // Restraints on the oxygens of six waters, off their present values.
  BoreschRestraints six{.atoms = {1, 4, 16, 19, 33, 45}, .k = {900, 30, 40, 50, 60, 70}};
  six.targets = six.measure(sample.frame);
  for (double& target : six.targets) target *= 0.9;
  for (const PerturbedTerm& term : six.terms()) alchemy.terms.push_back(term);
  sample.forces.alchemy = std::make_shared<const Alchemy>(alchemy);
  return sample;
}

Sample decoupled(Sample sample, const std::vector<int>& atoms, std::vector<Lambdas> states) {
  Alchemy alchemy{.soft_core = {.sigma = sample.forces.cutoff / 2.5}, .states = std::move(states)};
  decouple({atoms}, sample.frame, all_periodic, sample.forces.cutoff, sample.topology, alchemy);
  sample.forces.alchemy = std::make_shared<const Alchemy>(alchemy);
  return sample;
}

std::vector<Sample> varied_mutations() {
  const SoftCore gapsys{.type = SoftCore::Type::gapsys, .vdw_scale = 1};
  Sample switched = solution(5, Cell::cubic, false), field = solution(5, Cell::triclinic, false);
  switched.forces.lj_modifier = md::LjModifier::force_switch;
  field.forces.lj_modifier = md::LjModifier::potential_switch;
  switched.forces.switch_from = field.forces.switch_from = 0.55;
  field.forces.reaction_field = {60};
  return {mutated(solution(5, Cell::triclinic, false)), mutated(switched, gapsys),
          mutated(field, {.power = 2, .coulomb = true}), mutated(field, gapsys),
          mutated(solution(4, Cell::none, false))};
}

TEST_P(Alchemical, ForcesAndVirialAreTheSlopesOfTheEnergy) {
  for (const Sample& sample : varied_mutations()) expect_consistent(sample, device());
}

TEST_P(Alchemical, DhdlIsTheSlopeOfTheEnergyAndAllStatesComeFromOneEvaluation) {
  for (const Sample& sample : varied_mutations()) {
    const auto context = sample.context(device(), Precision::double_);
    const md::StateEnergies found = context->state_energies();
    for (int k = 0; k < Lambdas::count; ++k) {
      const std::string name = std::string("lambda.") + Lambdas::names[k];
      const double lambda = context->parameter(name), step = 1e-6;
      const double rise = context->energies({{name, lambda + step}}).total -
                          context->energies({{name, lambda - step}}).total;
      EXPECT_GT(std::abs(found.dhdl[k]), 0.1) << name;
      EXPECT_NEAR(found.dhdl[k], rise / (2 * step), 1e-4 + 1e-6 * std::abs(found.dhdl[k])) << name;
    }
    const md::StateEnergies mixed = sample.context(device())->state_energies();
    for (int state = 0; state < 4; ++state) {
      context->set_alchemical_state(state);
      const double difference = context->energies().total - found.potential;
      EXPECT_NEAR(found.differences[state], difference, 0.005) << state;
      EXPECT_NEAR(mixed.differences[state], difference, 0.02 + 1e-5 * std::abs(difference));
    }
  }
}

TEST_P(Alchemical, WithNoSoftCoreAStateIsTheMixOfTwoPlainSystems) {
  Sample in_a = solution(5, Cell::triclinic, false);
  in_a.forces.pme_force_error = 0.002;
  Sample sample = in_a, in_b = in_a;
  Alchemy alchemy = mutation(sample, {.alpha = 0});
  for (const PerturbedAtom& atom : sample.topology.state_b.atoms) {
    in_b.topology.atoms[atom.atom].charge = atom.charge;
    in_b.topology.atoms[atom.atom].type = atom.type;
  }
  in_b.topology.bonded.of<PeriodicTorsion>()[0].k = 7;
  in_b.topology.scaled_pairs[0] = {in_b.topology.scaled_pairs[0].atoms, 0.1, {}};
  alchemy.states = {{}, {0.3, 0.3, 0.3}, {1, 1, 1}};
  sample.forces.alchemy = std::make_shared<const Alchemy>(alchemy);

  const auto a = in_a.context(device(), Precision::double_),
             b = in_b.context(device(), Precision::double_),
             context = sample.context(device(), Precision::double_);
  const md::Observables seen_a = a->observe(), seen_b = b->observe();
  const std::vector<Vec3d> forces_a = a->forces(), forces_b = b->forces();
  for (int state = 0; state < 3; ++state) {
    context->set_alchemical_state(state);
    const auto mix = [lambda = alchemy.states[state].vdw](auto x, auto y) {
      return x * (1 - lambda) + y * lambda;
    };
    const md::Observables seen = context->observe();
    EXPECT_NEAR(seen.potential_energy(), mix(seen_a.potential_energy(), seen_b.potential_energy()),
                0.005);
    EXPECT_NEAR(seen.dispersion_correction,
                mix(seen_a.dispersion_correction, seen_b.dispersion_correction), 1e-9);
    EXPECT_NEAR(seen.pressure, mix(seen_a.pressure, seen_b.pressure), 0.005);
    EXPECT_NEAR(seen.virial_pressure[0], mix(seen_a.virial_pressure[0], seen_b.virial_pressure[0]),
                0.005);
    std::vector<Vec3d> expected(forces_a.size());
    for (std::size_t k = 0; k < expected.size(); ++k) expected[k] = mix(forces_a[k], forces_b[k]);
    EXPECT_LT(relative_error(context->forces(), expected), 1e-5);
  }
}

TEST_P(Alchemical, ADecoupledAtomMayLieExactlyOnAnother) {
  const Sample apart = decoupled(solution(5, Cell::cubic, false), {0}, {{1, 1}, {1, 0.5}});
  Sample inside = apart;
  inside.frame.positions[0] = inside.frame.positions[1];
  const auto context = inside.context(device()), expected = apart.context(device());
  EXPECT_LT(relative_error(context->forces(), expected->forces()), 1e-5);
  EXPECT_NEAR(context->energies().total, expected->energies().total, 0.01);
  context->set_alchemical_state(1);
  EXPECT_TRUE(std::isfinite(context->observe().max_force));
  EXPECT_TRUE(std::isfinite(context->state_energies().dhdl.vdw));
}

TEST_P(Alchemical, ACoupledAtomInAThinTiltedBoxHasItsPlainForces) {
  // The box is too thin for a search by distance, and too long for the rows to hold all atoms.
  Sample plain = crystal(4, 1.6);
  replicate(plain.topology, plain.frame, {6, 1, 1}, all_periodic);
  plain.frame.box->c.y = plain.frame.box->b.y / 4;
  plain.forces.cutoff = plain.frame.box->least_height() / 2.02;
  plain = shaken(plain, 0.01);
  const Sample sample = decoupled(plain, {5, 6, 700}, {{}});
  EXPECT_LT(relative_error(sample.context(device(), Precision::double_)->forces(),
                           plain.context(device(), Precision::double_)->forces()),
            1e-12);
}

TEST_P(Alchemical, EnergyIsConservedAfterAChangeOfState) {
  Sample sample = mutated(solution(5, Cell::cubic, true));
  sample.forces.pme_force_error = md::ForceSettings().pme_force_error;
  const auto context = sample.context(device());
  minimize(*context);
  context->begin({md::Dynamics{0.0005, 300}}, 1);
  context->advance(13);
  context->set_alchemical_state(3);
  const auto total = [](const md::Observables& o) {
    return potential_energy(o) + o.kinetic_energy;
  };
  const md::Observables before = context->observe();
  context->advance(300);
  EXPECT_NEAR(total(context->observe()), total(before), 0.01 * before.kinetic_energy);

  // The lists and the charges that the steps have left give the forces of fresh ones.
  Sample fresh = sample;
  fresh.frame = context->frame();
  const auto expected = fresh.context(device());
  expected->set_alchemical_state(3);
  EXPECT_LT(relative_error(context->forces(), expected->forces()), 1e-4);
  context->begin({md::Dynamics{0.0005}}, 2);
  EXPECT_EQ(context->parameter("lambda.coulomb"), 0.9);
  EXPECT_THROW(context->set_parameter("lambda.vdw", 1.1), InputError);
  EXPECT_THROW(context->set_alchemical_state(4), InputError);
}

TEST(Boresch, TheAnalyticTermIsTheIntegralOverStiffRestraints) {
  using std::numbers::pi;
  const BoreschRestraints six{
      {0, 1, 2, 3, 4, 5}, {0.5, 1.2, 2, 0.3, -1, 3}, {4e5, 4e3, 5e3, 6e3, 7e3, 8e3}};
  const double kt = 2.5, step = 1e-4;
  double held = 1;
  for (int n = 0; n < 6; ++n) {
    double integral = 0;
    for (int k = -3000; k <= 3000; ++k) {
      const double x = six.targets[n] + k * step, jacobian = n == 0  ? x * x
                                                             : n < 3 ? std::sin(x)
                                                                     : 1;
      integral += step * jacobian * std::exp(-six.k[n] / 2 * std::pow(k * step, 2) / kt);
    }
    held *= integral;
  }
  EXPECT_NEAR(six.release_free_energy(kt), -kt * std::log(8 * pi * pi * 1.66054 / held), 0.005);

  const std::optional<BoreschRestraints> found = find_boresch_restraints(six.terms());
  ASSERT_TRUE(found);
  EXPECT_EQ(found->atoms, six.atoms);
  EXPECT_EQ(found->targets, six.targets);
  EXPECT_EQ(found->k, six.k);
}

}  // namespace
}  // namespace roil::testing

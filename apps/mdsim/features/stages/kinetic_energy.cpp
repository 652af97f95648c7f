// `kinetic_energy`: which velocities the temperature and the pressure are taken from.

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {
namespace {

deck::Key kinetic_energy_key() {
  return deck::choice("kinetic_energy", {"half-step", "full-step"},
                      "the velocities that give the temperature and the pressure")
      .about(
          "By default the two half steps around the positions, as in GROMACS. LAMMPS and Amber "
          "take the [full step](methods.md#dynamics).")
      .optional();
}

void read_kinetic_energy(const deck::Value& /*stage*/, const Setup& setup, md::Stage& settings) {
  const deck::Value* key = setup.deck.root.find("kinetic_energy");
  if (auto* dynamics = std::get_if<md::Dynamics>(&settings.method))
    dynamics->has_full_step_kinetic_energy = key && key->text == "full-step";
}

}  // namespace

Feature kinetic_energy_feature() {
  return {.keys = {.top = {kinetic_energy_key()}}, .read_stage = read_kinetic_energy};
}

}  // namespace roil::mdsim

#include "roil/mdsim/features/keys.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key temperature(const std::string& name, const std::string& help) {
  return quantity(name, Quantity::temperature, help).at_least(0);
}

Key axis(const std::string& name, const std::string& help) {
  return choice(name, {"x", "y", "z"}, help);
}

Key axes(const std::string& help) { return list_of(axis("axes", help)).or_single().optional(); }

/// Puts the keys of a box's pressures before `others`.
std::vector<Key> with_pressure_keys(std::vector<Key> others) {
  others.insert(
      others.begin(),
      {list_of(quantity("pressure", Quantity::pressure, "one pressure, or one for each axis")
                   .about("Positive compresses."))
           .of_length(3)
           .or_single(),
       choice("coupling", {"isotropic", "semi-isotropic", "per-axis"},
              "the axes that scale together")
           .about("Under `semi-isotropic` those are x and y. The box never shears.")
           .by_default("isotropic"),
       axes("the axes that may change")
           .about("By default all that are periodic and not strained.")});
  return others;
}

Key minimize_key() {
  const Key tolerance =
      quantity("tolerance", Quantity::pressure, "how near each pressure must come")
          .about("By default a few millionths of the measured bulk modulus.")
          .positive()
          .optional();
  return record("minimize", "lower the energy, in place of dynamics",
                {quantity("max_force", Quantity::force, "stop once no force is larger")
                     .about("The constraints' share of a force doesn't count. By default it "
                            "follows from the system's measured stiffness, or is `500 kJ/mol/nm` "
                            "where molecules only need their clashes removed.")
                     .positive()
                     .optional(),
                 integer("max_steps", "stop after this many steps, with a warning")
                     .about("By default 10000, or 100000 for a measured goal. Without this key, a "
                            "run whose last minimisation ends far from a minimum fails.")
                     .positive()
                     .optional()
                     .adjustable(),
                 record("box", "relax the box too", with_pressure_keys({tolerance})).optional()})
      .about("No time passes, and the atoms are left at rest.");
}

Key thermostat_key() {
  return record(
      "thermostat", "a heat bath; without one, energy is conserved",
      {choice("type", {"langevin", "v-rescale", "nose-hoover", "brownian", "dpd"}, "the method")
           .about("`langevin` is friction and noise on each atom, `v-rescale` stochastic velocity "
                  "rescaling, `nose-hoover` a chain, `brownian` Langevin dynamics without inertia, "
                  "and `dpd` friction and noise between pairs, which conserve momentum."),
       temperature("temperature", "the bath's temperature"),
       temperature("final_temperature", "where a linear ramp ends").optional(),
       quantity("friction", Quantity::rate, "the rate of collisions with the bath")
           .positive()
           .by_default("1 /ps", "1")
           .only_with("type", {"langevin"}),
       quantity("friction", Quantity::rate, "the drag on an atom over its momentum")
           .about("A free atom has D = kT / (mass × friction).")
           .positive()
           .only_with("type", {"brownian"}),
       quantity("friction", "amu/ps", "the drag on a pair over its speed of approach")
           .about("It is γ in the drag γ (1 − r / cutoff)² v.")
           .positive()
           .by_default("", "4.5")
           .only_with("type", {"dpd"}),
       length_key("cutoff", "where the drag ends").by_default("", "1").only_with("type", {"dpd"}),
       quantity("tau", Quantity::time, "the kinetic energy's relaxation time or period")
           .about("For `nose-hoover` it is GROMACS's `tau-t`, and 2π times LAMMPS's `Tdamp`. That "
                  "type needs at least 20 steps.")
           .positive()
           .by_default("1 ps", "1")
           .only_with("type", {"v-rescale", "nose-hoover"})});
}

Key barostat_key() {
  std::vector<Key> keys =
      with_pressure_keys({quantity("tau", Quantity::time, "the volume's relaxation time")
                              .about("At least 20 steps. With a `strain` and no `compressibility`, "
                                     "the default is no longer than the time to strain by 1e-4.")
                              .positive()
                              .by_default("2 ps", "2"),
                          quantity("compressibility", Quantity::compressibility,
                                   "an estimate, which scales tau and no average")
                              .about("By default it is measured when the stage starts.")
                              .positive()
                              .optional()});
  keys.insert(keys.begin(),
              choice("type", {"c-rescale"}, "stochastic cell rescaling").by_default("c-rescale"));
  return record("barostat", "a pressure bath; without one, the box is fixed", keys);
}

Key strain_key() {
  return record("strain", "stretch the box at a steady speed",
                {axis("axis", "the direction"),
                 quantity("rate", Quantity::rate, "the engineering strain per time")
                     .about("The edge grows by 1 + rate × time, and the atoms go with it. A "
                            "negative rate compresses.")});
}

Key restraints_key() {
  return list_of(record("restraints", "springs that hold atoms in place",
                        {text("select", "the atoms to hold"),
                         quantity("k", Quantity::stiffness, "k in k/2 r^2, for each atom")
                             .about("Amber's `restraint_wt` is k/2.")
                             .at_least(0),
                         choice("reference", {"stage-start", "input"}, "the positions to hold")
                             .about("They follow the box.")
                             .by_default("stage-start"),
                         axes("the directions in which they are held")}));
}

Key collective_restraints_key() {
  const auto linear = [](const Key& key) {
    return key.only_with("type", {"distance", "center-of-mass"});
  };
  const auto angular = [](const Key& key) { return key.only_with("type", {"dihedral"}); };
  return list_of(record(
      "collective_restraints", "springs on the centres of mass of groups of atoms",
      {text("name", "its column in the log")
           .about("It is 0 in stages without this restraint. With `k` at zero, the value is only "
                  "logged."),
       choice("type", {"distance", "dihedral", "center-of-mass"}, "what is held")
           .about(
               "The `distance` of two groups, the `dihedral` angle of four, which is logged in "
               "degrees, or the distance of one's `center-of-mass` from where the stage found it."),
       list_of(text("groups", "a selection for each group")).or_single(),
       linear(quantity("k", Quantity::stiffness, "k in k/2 (value - target)^2").at_least(0)),
       angular(quantity("k", "kJ/mol/rad^2", "k in k/2 (value - target)^2").at_least(0)),
       quantity("target", Quantity::length, "the distance at rest")
           .about("Between different molecules it is at most half of the box.")
           .at_least(0)
           .only_with("type", {"distance"}),
       angular(quantity("target", "rad", "the angle at rest")),
       linear(axes("the directions that count"))}));
}

}  // namespace

std::vector<Key> stage_keys() {
  const auto in_dynamics = [](const Key& key) { return key.optional().not_with("minimize"); };
  return {
      minimize_key().optional(),
      quantity("timestep", Quantity::time, "the length of a step")
          .about("Usually 2 fs with `h-bonds`, and 4 fs with `hydrogen_mass: 3.024 amu` too.")
          .positive()
          .not_with("minimize"),
      in_dynamics(
          record("velocities", "draw new velocities at the start",
                 {temperature("temperature", "the temperature to draw them at")})
              .about("Otherwise they come from the stage before, or from the coordinates. "
                     "A thermostat draws them at its own temperature if the atoms are at rest.")),
      in_dynamics(thermostat_key()),
      in_dynamics(barostat_key()).only_with("thermostat"),
      in_dynamics(strain_key()),
      in_dynamics(flag("remove_com_motion", "keep the centre of mass at rest")
                      .about("By default it does, unless a Langevin or Brownian bath, restraints "
                             "or frozen atoms act.")),
      in_dynamics(length_key("max_move", "the furthest that an atom may move in a step")
                      .about("A faster one is slowed.")),
      pair_key().about("They take the place of `forces.pair` for this stage.").optional(),
      in_dynamics(list_of(quantity("pair_scale", Quantity::number,
                                   "a factor on the pair potentials, at the start and the end")
                              .about("`[0, 1]` ramps them up over the stage.")
                              .at_least(0))
                      .of_length(2)
                      .or_single()),
      text("frozen", "the atoms that stay in place")
          .about("They move only with the box. An atom that is constrained to one is frozen too.")
          .optional(),
      restraints_key().or_empty().optional(),
      quantity("topology_restraints", Quantity::number,
               "a factor on the topology's position restraints")
          .about("Those of a `.top` act only in the stages that have this key, about the input "
                 "coordinates. `1` gives the file's force constants.")
          .at_least(0)
          .optional(),
      collective_restraints_key().or_empty().optional()};
}

}  // namespace roil::mdsim

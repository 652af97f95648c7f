#include "roil/mdsim/features/keys.hpp"

#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/deck/start_from.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key selection(const std::string& help) { return text("select", help).by_default("all"); }

Key trajectory_key() {
  return record(
      "trajectory", "frames to view and analyse",
      {interval("every", "the time between frames").adjustable(),
       integer("per_decade", "space the frames of each stage logarithmically")
           .about("They come after `every`, then so many times in each decade, and at the stage's "
                  "end. Not for DCD.")
           .positive()
           .at_most(1000)
           .optional(),
       selection("the atoms to write").about("They keep their input order."),
       flag("velocities", "write velocities too").by_default("false"),
       flag("wrap", "move whole molecules into the box; false keeps their paths")
           .about("Chains that touch, such as the strands of a duplex, move together. Diffusion "
                  "needs `false`.")
           .by_default("true"),
       text("center", "the atoms to keep in the middle of the box")
           .about("The other molecules are wrapped around them.")
           .optional(),
       list_of(choice("format", {"hdf5", "vtk-xml", "dcd", "xtc", "xyz"}, "the files to write")
                   .about("`vtk-xml` is for ParaView 5.11 and older."))
           .or_single()
           .by_default("hdf5"),
       list_of(choice("per_atom", {"energy", "stress", "centrosymmetry"}, "further values")
                   .about("Energy and stress need a system without charges."))
           .or_single()
           .or_empty()
           .optional(),
       integer("centrosymmetry_neighbors", "the nearest atoms that it counts")
           .about("By default those of the deck's lattice, or else 12.")
           .at_least(2)
           .at_most(32)
           .optional()
           .only_with("per_atom")});
}

Key analysis_key(const std::string& name, const std::string& help, std::vector<Key> keys) {
  keys.insert(keys.begin(), interval("every", "the time between samples"));
  return record(name, help, keys).optional();
}

Key exchange_key() {
  return record("exchange", "replica exchange between temperatures",
                {list_of(
                     quantity("temperatures", Quantity::temperature, "one for each replica, rising")
                         .positive()),
                 interval("every", "the time between attempts").by_default("500 steps")})
      .about(
          "Write the stages for the first temperature: wherever they have that one, each replica "
          "takes its own.");
}

std::vector<Key> output_keys() {
  return {trajectory_key().optional(),
          choice("final", {"input", "none", "amber", "gromacs", "openmm", "lammps", "xyz", "pdb"},
                 "the format of the last coordinates")
              .about("Generated systems write none unless asked.")
              .by_default("input")
              .adjustable(),
          analysis_key(
              "rdf", "radial distribution functions",
              {length_key("max_distance", "where they end")
                   .about("At most the box's least height. An atom's own images don't count."),
               integer("bins", "their number of points").positive().at_most(1e5).by_default("100"),
               table_of(list_of(text("pairs", "two selections")
                                    .about("They are the centres and the atoms around them. Bonded "
                                           "atoms count too."))
                            .of_length(2))
                   .by_default("{all: [all, all]}")}),
          analysis_key("msd", "the mean squared displacement",
                       {selection("the atoms to follow"),
                        choice("of", {"atoms", "molecules"}, "follow them or their centres of mass")
                            .by_default("atoms")}),
          analysis_key("gyration", "the size of molecules", {selection("the atoms that count")})};
}

}  // namespace

Key deck_keys() {
  return driver::deck_schema({.unit_systems = {"molecular", "metal", "real", "lj"},
                              .top = {system_key(), driver::start_key(),
                                      forces_key().by_default("{}"), exchange_key().optional()},
                              .stage = stage_keys(),
                              .output = output_keys(),
                              .timeless_key = "minimize"});
}

}  // namespace roil::mdsim

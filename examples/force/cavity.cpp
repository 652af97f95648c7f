// mdsim with one more force, which a deck asks for with `forces.cavity`.

#include <roil/mdsim/mdsim.hpp>

#include "cavity_force.hpp"

namespace deck = roil::deck;

struct Cavity : CavityForce {
  static deck::Key key() {
    return deck::record(
        "cavity", "a soft sphere in the middle of the box",
        {deck::quantity("radius", roil::Quantity::length, "where atoms start to feel it")
             .positive(),
         deck::quantity("k", roil::Quantity::stiffness, "the force constant").positive()});
  }

  explicit Cavity(const deck::Value& keys) : CavityForce(keys["radius"].number, keys["k"].number) {}
};

int main(int argc, char** argv) { return roil::mdsim::run_with<Cavity>(argc, argv); }

// Drives a Context with no deck: it grows a cavity in liquid argon, and prints the work that takes.

#include <cmath>
#include <cstdio>
#include <memory>

#include <roil/md/context.hpp>

#include "cavity_force.hpp"

namespace md = roil::md;

int main() {
  // Argon on a cubic grid, in nm, amu and kJ/mol.
  constexpr int edge = 7;
  constexpr double spacing = 0.365, sigma = 0.34, epsilon = 0.996;
  roil::Topology topology;
  topology.atoms.assign(edge * edge * edge, {.name = "Ar", .mass = 39.948});
  topology.residue_names = {"Ar"};
  topology.type_count = 1;
  topology.lennard_jones = {{4 * epsilon * std::pow(sigma, 6), 4 * epsilon * std::pow(sigma, 12)}};
  roil::Frame frame;
  frame.box = roil::Box{}.scaled(edge * spacing);
  for (int atom = 0; atom < edge * edge * edge; ++atom) {
    const roil::Vec3<int> site{atom % edge, atom / edge % edge, atom / (edge * edge)};
    frame.positions.push_back(site.as<double>() * spacing);
  }

  md::ForceSettings forces;
  forces.cutoff = 0.85;
  forces.custom_forces.emplace_back([] { return std::make_unique<CavityForce>(0, 1000); });

  const bool has_gpu = !roil::survey_gpus().gpus.empty();
  roil::Device device = has_gpu ? roil::Device::gpu(0) : roil::Device::cpu();
  const auto context =
      md::Context::create(device, topology, frame, forces, md::Precision::mixed, /*seed=*/1);
  md::Dynamics dynamics{.timestep = 0.01};
  dynamics.thermostat = {.type = "langevin", .temperature = 90, .tau = 1};
  context->begin({dynamics}, 0);
  context->advance(500);

  // The work of each increment is the energy that it adds while the atoms stand still.
  double work = 0;
  for (int increment = 1; increment <= 200; ++increment) {
    const double radius = 0.002 * increment;
    work += context->energies({{"cavity_radius", radius}}).terms.at("cavity") -
            context->energies().terms.at("cavity");
    context->set_parameter("cavity_radius", radius);
    context->advance(10);
    if (increment % 50 == 0) std::printf("radius %.1f nm: %.2f kJ/mol\n", radius, work);
  }
}

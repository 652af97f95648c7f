#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "roil/driver/program.hpp"
#include "roil/md/context.hpp"
#include "roil/mdsim/system/positions.hpp"
#include "roil/mdsim/system/system.hpp"

namespace roil::mdsim {

/// All that an engine is made from.
struct Setup {
  /// Whether to take the system as it was read, with no constraint and no stage.
  enum class Purpose { dynamics, single_point };

  /// `source` outlives this. Throws InputError.
  Setup(deck::Deck& source, const driver::Options& options, Purpose purpose);

  /// This and `device` outlive the engine. Throws DeviceError if it doesn't fit.
  std::unique_ptr<md::Engine> make_engine(Device& device) const;

  const deck::Deck& deck;
  System system;
  /// Found before constraints take bonds out of the topology.
  LongBonds long_bonds;
  md::ForceSettings forces;
  md::Precision precision;
  std::vector<md::Stage> stages;
  /// That of the last stage of dynamics, if there is one.
  md::Plan plan;
  std::uint64_t seed;
  /// As `md::Engine::create` takes it.
  std::optional<double> input_timestep;
};

/// Whether the deck's Lennard-Jones potentials all end near their minimum or before, and yet get a
/// dispersion correction.
bool adds_tail_to_repulsion(const System& system, const md::ForceSettings& forces);

/// The settings that an engine has chosen, in the deck's units.
Report describe_plan(const md::Plan& plan, const UnitSystem& units);

}  // namespace roil::mdsim

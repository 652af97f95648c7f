#pragma once

// From a deck to all that a run is made from. This needs no device.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/driver/program.hpp"
#include "roil/md/context.hpp"
#include "roil/mdsim/setup/feature.hpp"
#include "roil/model/molecules/prepare/prepare.hpp"

namespace roil::mdsim {

struct Setup {
  /// A single point takes the system as it was read, with no constraint and no stage.
  enum class Purpose { dynamics, single_point };

  const deck::Deck& deck;
  const Features& features;
  Purpose purpose;
  PreparedSystem system;
  SystemFiles files;
  md::Precision precision;
  std::uint64_t seed;
  /// Whether another seed gives another result.
  bool uses_seed = false;
  /// See `Inputs::input_timestep`.
  std::optional<double> input_timestep;
  std::vector<md::Stage> stages;
  /// That of the last stage of dynamics, if there is one.
  md::Plan plan;

  /// The deck's record of the stage with this index.
  const deck::Value& stage_keys(std::size_t index) const { return deck["stages"].children[index]; }

  /// The mass that densities count. It leaves out the stand-in masses of an OpenMM System's
  /// massless particles.
  double physical_mass() const;

  /// The terms of the energy that the system can have, except for restraints.
  std::vector<md::term::Index> energy_terms() const;
  /// Those of the forces that a user's program has added, each once.
  std::vector<std::string> custom_energy_terms() const;

  /// The set-up and `device` outlive the result. Throws DeviceError if it doesn't fit.
  std::unique_ptr<md::Context> make_context(Device& device) const;
};

/// Reads the deck's files, writes the defaults that depend on them into `deck`, and prepares the
/// system and its stages. `deck` and `features` outlive the result. Throws InputError.
Setup make_setup(deck::Deck& deck, const Features& features, const driver::Options& options,
                 Setup::Purpose purpose);

}  // namespace roil::mdsim

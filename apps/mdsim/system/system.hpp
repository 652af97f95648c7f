#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "roil/io/deck/deck.hpp"
#include "roil/io/formats/system_files.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/system/pairs.hpp"

namespace roil::mdsim {

struct System {
  Topology topology;
  Frame frame;
  Periodic periodic = all_periodic;  ///< No axis is in vacuum.
  /// False in vacuum, and where the frame's box merely encloses the atoms for the engine.
  bool has_own_box = true;
  /// The deck's, or a file's that have cutoffs of their own.
  Pairs pairs;

  /// Of the topology and of the coordinates. A generated system has neither.
  std::optional<FileFormat> format, coordinate_format;
  ReadOptions options;
  StatedForces stated;
  std::vector<PositionRestraint> restraints;
  std::vector<std::filesystem::path> included;
  std::vector<std::string> notes;

  double mass() const;
  /// For densities: without the stand-in masses of an OpenMM System's massless particles.
  double weighed_mass() const;
  double charge() const;
  bool has_charges() const;
  bool has_lennard_jones_table() const;
  bool is_periodic() const { return periodic != Periodic{}; }
  /// Whether its topology holds a whole force field, to which a deck adds no terms.
  bool has_force_field() const;
  /// The longest cutoff that the box allows. Where it limits none, that is infinite.
  double longest_cutoff() const;
};

/// The deck's system with whole molecules, tiled, and with nothing constrained yet. Defaults that
/// have no meaning for it leave the deck. Throws InputError.
System read_system(deck::Deck& deck, bool keeps_first_reading);

/// The key that the positions come from.
const deck::Value& source_of_positions(const deck::Deck& deck);

/// Applies the deck's `constraints` and `hydrogen_mass`. Throws InputError.
void prepare_for_dynamics(const deck::Deck& deck, System& system);

}  // namespace roil::mdsim

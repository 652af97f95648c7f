#pragma once

// Initial fields that are given by their modes.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "roil/flow/spectral/modes/modes.hpp"
#include "roil/model/archive.hpp"

namespace roil::spectral {

/// Gives the modes that have this number along the last axis, as [y][x]. The result may be empty if
/// all are zero.
using ModeSource = std::function<Series(int number)>;

/// A field's entry in a checkpoint. Fields 0 to 2 are the velocity, and the rest are scalars.
inline std::string field_name(int field) { return "spectral/fields/" + std::to_string(field); }

/// A saved field, moved to another grid of the same box by keeping the modes that both have. It is
/// multiplied by `scale`, and then `shift` is added.
ModeSource regridded(std::shared_ptr<const Archive> checkpoint, int field, const Modes& from,
                     const Modes& to, double scale, double shift);

/// The components of a velocity with random phases and directions, and a spectrum that goes as
/// k^4 exp(-2 (k / peak)^2). A seed gives the same flow on any grid that resolves it.
std::vector<ModeSource> random_velocity(const Modes& modes, double energy, double peak,
                                        std::uint64_t seed);

}  // namespace roil::spectral

#pragma once

// Fields that are given by their modes.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "roil/flow/spectral/modes.hpp"
#include "roil/model/archive.hpp"

namespace roil::spectral {

/// Gives the modes with one number along the last axis, as [y][x], or none where all are zero.
using ModeSource = std::function<Series(int number)>;

/// Where a checkpoint has a field: one of the velocity's components, or from 3 on a scalar.
inline std::string field_name(int field) { return "spectral/fields/" + std::to_string(field); }

/// A saved field in another grid of the same box, with the modes that both have. It is multiplied
/// by `scale`, and then `shift` is added.
ModeSource regridded(std::shared_ptr<const Archive> checkpoint, int field, const Modes& from,
                     const Modes& to, double scale, double shift);

/// The components of a velocity with random phases and directions, and a spectrum that goes as
/// k^4 exp(-2 (k / peak)^2). A seed gives the same flow on any grid that resolves it.
std::vector<ModeSource> random_velocity(const Modes& modes, double energy, double peak,
                                        std::uint64_t seed);

}  // namespace roil::spectral

#pragma once

#include "roil/md/state/species.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// The long-range correction: what the cutoff and the modifier take from the Lennard-Jones terms of
/// a uniform fluid, for N^2/2 pairs. Both values are still to be divided by the volume.
struct DispersionCorrection {
  double energy = 0;
  /// The trace of the virial.
  double virial = 0;
};

DispersionCorrection dispersion_correction(const Species& species, const ForceSettings& settings);

}  // namespace roil::md

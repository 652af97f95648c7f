#pragma once

#include <array>
#include <string_view>

/// The terms of the potential energy. FENE bonds count as `bond`, bending as `angle`, and every
/// potential of ForceSettings::pairs as `lj`.
namespace roil::md::term {

enum Index {
  bond,
  angle,
  urey_bradley,
  torsion,
  rb_torsion,
  improper,
  cmap,
  lj14,
  coulomb14,
  lj,
  coulomb,
  manybody,
  restraint,
  count
};

inline constexpr std::array<std::string_view, count> names = {"bond",         "angle",
                                                              "urey_bradley", "periodic_torsion",
                                                              "rb_torsion",   "harmonic_improper",
                                                              "cmap",         "lj14",
                                                              "coulomb14",    "lj",
                                                              "coulomb",      "manybody",
                                                              "restraint"};

}  // namespace roil::md::term

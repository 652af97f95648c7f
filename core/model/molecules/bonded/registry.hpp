#pragma once

// The list of all kinds of bonded term. Copying, constraints, log columns and kernels follow from
// it. term.hpp says what a kind consists of.

#include "roil/model/molecules/bonded/bending_torsion.hpp"
#include "roil/model/molecules/bonded/breakable_quartic_bond.hpp"
#include "roil/model/molecules/bonded/cmap_torsion.hpp"
#include "roil/model/molecules/bonded/cosine_angle.hpp"
#include "roil/model/molecules/bonded/cosine_harmonic_angle.hpp"
#include "roil/model/molecules/bonded/dihedral_restraint.hpp"
#include "roil/model/molecules/bonded/fene_bond.hpp"
#include "roil/model/molecules/bonded/flat_bottomed_bond.hpp"
#include "roil/model/molecules/bonded/gromos_bond.hpp"
#include "roil/model/molecules/bonded/harmonic_angle.hpp"
#include "roil/model/molecules/bonded/harmonic_bond.hpp"
#include "roil/model/molecules/bonded/harmonic_improper.hpp"
#include "roil/model/molecules/bonded/morse_bond.hpp"
#include "roil/model/molecules/bonded/periodic_torsion.hpp"
#include "roil/model/molecules/bonded/quartic_bond.hpp"
#include "roil/model/molecules/bonded/restricted_bending_angle.hpp"
#include "roil/model/molecules/bonded/ryckaert_bellemans_torsion.hpp"
#include "roil/model/molecules/bonded/term_lists.hpp"
#include "roil/model/molecules/bonded/urey_bradley.hpp"

namespace roil {

using BondedTerms = TermLists<  //
    HarmonicBond,               //
    FeneBond,                   //
    QuarticBond,                //
    BreakableQuarticBond,       //
    GromosBond,                 //
    MorseBond,                  //
    FlatBottomedBond,           //
    UreyBradley,                //
    HarmonicAngle,              //
    CosineAngle,                //
    CosineHarmonicAngle,        //
    RestrictedBendingAngle,     //
    PeriodicTorsion,            //
    RyckaertBellemansTorsion,   //
    BendingTorsion,             //
    HarmonicImproper,           //
    DihedralRestraint,          //
    CmapTorsion>;

}  // namespace roil

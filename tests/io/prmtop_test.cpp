#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/amber_files.hpp"
#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/prepare/constraints.hpp"
#include "roil/model/molecules/selection/selection.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Edits the prmtop of ACE-PRO-TYR-SER-NME.
class Prmtop : public WithInputFiles {
 protected:
  std::size_t start_of(std::string_view section) const {
    return text.find(fmt::format("%FLAG {}\n", section));
  }
  std::size_t values_of(std::string_view section) const {
    return text.find('\n', text.find("%FORMAT", start_of(section))) + 1;
  }

  /// Overwrites a value, in a section whose fields are as wide as `field`. Returns its line.
  std::ptrdiff_t set(std::string_view section, std::size_t index, std::string_view field) {
    const std::size_t place = values_of(section) + index * field.size() + index * field.size() / 80;
    text.replace(place, field.size(), field);
    return 1 + std::count(text.begin(), text.begin() + place, '\n');
  }

  void remove(std::string_view section) {
    text.erase(start_of(section), text.find("%FLAG", values_of(section)) - start_of(section));
  }

  void append(std::string_view section, std::string_view field) {
    text += fmt::format("%FLAG {}\n%FORMAT(5E16.8)\n{:>16}\n", section, field);
  }

  Topology read() const { return amber::read_prmtop(write("a.prmtop", text)); }

  /// The message for the edited file, after which the edits are undone.
  std::string error() {
    std::string message = input_error_of([&] { read(); });
    text = clean;
    return message;
  }

  const std::string clean = read_text("tests/data/vacuum.prmtop.gz");
  std::string text = clean;
};

/// What the edits below could disturb.
auto digest(const Topology& topology) {
  std::vector<double> numbers;
  std::vector<std::string> names = topology.residue_names;
  for (const Atom& atom : topology.atoms) {
    numbers.insert(numbers.end(), {atom.mass, atom.charge, static_cast<double>(atom.element)});
    names.push_back(atom.name);
  }
  for (const ScaledPair& pair : topology.scaled_pairs) {
    numbers.insert(numbers.end(), {pair.charge_product, pair.lennard_jones.c12});
  }
  return std::tuple(numbers, names, topology.exclusions);
}

TEST_F(Prmtop, GivesTheParametersOfFf14sbInRoilsUnits) {
  const Topology topology = read();
  EXPECT_THAT(topology.residue_names, testing::ElementsAre("ACE", "PRO", "TYR", "SER", "NME"));
  const Atom& oxygen = topology.atoms.at(5);
  EXPECT_EQ(oxygen.name, "O");
  EXPECT_NEAR(oxygen.charge, -0.5679, 1e-8);
  EXPECT_EQ(topology.atoms.at(6).residue, 1);

  const auto carbonyl =
      std::find_if(topology.bonded.of<HarmonicBond>().begin(),
                   topology.bonded.of<HarmonicBond>().end(), [](const HarmonicBond& bond) {
                     return bond.atoms == AtomPair{4, 5};
                   });
  ASSERT_NE(carbonyl, topology.bonded.of<HarmonicBond>().end());
  EXPECT_NEAR(carbonyl->k, 2 * 570 * 418.4, 1e-6);
  EXPECT_NEAR(carbonyl->length, 0.1229, 1e-12);

  const auto [c6, c12] = topology.lennard_jones.at(oxygen.type * (topology.type_count + 1));
  EXPECT_NEAR(std::pow(2 * c12 / c6, 1.0 / 6), 2 * 0.16612, 1e-8);
  EXPECT_NEAR(c6 * c6 / (4 * c12), 0.21 * 4.184, 1e-7);
}

TEST_F(Prmtop, PairsAndExclusionsFollowTheBondsThroughRings) {
  const Topology topology = read();
  const Adjacency bonded(topology);
  std::set<AtomPair> within_two, within_three;
  for (int i = 0; i < static_cast<int>(topology.atoms.size()); ++i) {
    for (const int j : bonded[i]) {
      within_two.insert(ordered(i, j));
      for (const int k : bonded[j]) {
        if (k != i) within_two.insert(ordered(i, k));
        for (const int l : bonded[k]) {
          if (l != i) within_three.insert(ordered(i, l));
        }
      }
    }
  }
  within_three.insert(within_two.begin(), within_two.end());
  EXPECT_THAT(topology.exclusions, testing::ElementsAreArray(within_three));

  std::multiset<AtomPair> near(within_two.begin(), within_two.end());
  for (const ScaledPair& pair : topology.scaled_pairs) near.insert(pair.atoms);
  EXPECT_THAT(near, testing::ElementsAreArray(within_three));
}

TEST(SolvatedPrmtop, HasMixedScaleFactorsAndWholeWaters) {
  const Topology topology = amber::read_prmtop("tests/data/triclinic.prmtop.gz");
  const int peptide_end = select_atoms(topology, "protein").back();
  for (const auto& [atoms, charge_product, lennard_jones] : topology.scaled_pairs) {
    const double full = topology.atoms[atoms[0]].charge * topology.atoms[atoms[1]].charge;
    EXPECT_DOUBLE_EQ(charge_product, atoms[0] <= peptide_end ? full / 1.2 : full);
  }
  EXPECT_EQ(select_atoms(topology, "water"), select_atoms(topology, "resname WAT"));
  EXPECT_EQ(select_atoms(topology, "ions").size(), 3);
}

TEST_F(Prmtop, OldFilesLackElementsAndScaleFactors) {
  const auto expected = digest(read());
  for (const auto* section : {"ATOMIC_NUMBER", "SCEE_SCALE_FACTOR", "SCNB_SCALE_FACTOR"}) {
    remove(section);
  }
  EXPECT_EQ(digest(read()), expected);
}

TEST_F(Prmtop, EditingLeavesTheResultAlone) {
  const auto expected = digest(read());
  set("MASS", 0, "  1.00800000D+00");
  set("MASS", 1, "  1.20100000+001");
  text.replace(values_of("MASS") + 32, 16, " 1.008");
  text.insert(values_of("CHARGE"), "%COMMENT in Amber's units\n");
  text.insert(text.find("%FORMAT"), "%COMMENT a peptide\n");
  append("LENNARD_JONES_CCOEF", "0.00000000E+00");
  text = as_edited_on_windows(text);
  EXPECT_EQ(digest(read()), expected);
}

TEST_F(Prmtop, NamesMayBeBlank) {
  Topology expected = read();
  for (const int atom : {0, 18, 19, 57}) {
    set("ATOM_NAME", atom, "    ");
    expected.atoms.at(atom).name.clear();
  }
  set("RESIDUE_LABEL", 4, "    ");
  expected.residue_names.at(4).clear();
  EXPECT_EQ(digest(read()), digest(expected));

  text.erase(values_of("ATOM_NAME"), 81);
  EXPECT_THAT(error(), HasSubstr("ATOM_NAME: expected 58 values"));
}

TEST_F(Prmtop, ANegativePeriodicityAddsTheNextTerm) {
  const std::size_t before = read().bonded.of<PeriodicTorsion>().size();
  set("DIHEDRAL_PERIODICITY", 2, " -1.00000000E+00");
  const Topology topology = read();
  EXPECT_GT(topology.bonded.of<PeriodicTorsion>().size(), before);
  for (const PeriodicTorsion& torsion : topology.bonded.of<PeriodicTorsion>())
    EXPECT_GT(torsion.periodicity, 0);
}

TEST_F(Prmtop, ABadValueIsNamedWithItsLineAndSection) {
  const auto expect_refusal = [&](std::string_view section, std::size_t index,
                                  std::string_view field, const std::string& cause) {
    const auto line = set(section, index, field);
    EXPECT_THAT(error(), AllOf(HasSubstr(fmt::format("a.prmtop:{}: {}: ", line, section)),
                               HasSubstr(cause)));
  };
  expect_refusal("CHARGE", 12, "             NaN", "finite number, but found 'NaN'");
  expect_refusal("CHARGE", 12, "  1,20000000E+00", "expected a number");
  expect_refusal("MASS", 7, " -1.00000000E+00", "atom 8 has a negative mass");
  expect_refusal("POINTERS", 0, "      -1", "at least 1");
  expect_refusal("ATOM_TYPE_INDEX", 20, "      99", "atom type 99 is out of range");
  expect_refusal("RESIDUE_POINTER", 2, "      50", "residue 3");
  expect_refusal("BONDS_INC_HYDROGEN", 30, "     174", "atom pointer 174 is out of range");
  expect_refusal("BONDS_INC_HYDROGEN", 31, "********", "asterisks");
  expect_refusal("BONDS_INC_HYDROGEN", 1, "       3", "atom 2 twice");
  expect_refusal("ANGLES_INC_HYDROGEN", 3, "       0", "parameter set 0");
  expect_refusal("DIHEDRAL_PERIODICITY", 0, "  2.50000000E+00", "whole number");
  expect_refusal("SCEE_SCALE_FACTOR", 0, "  0.00000000E+00", "must be positive");
  expect_refusal("EXCLUDED_ATOMS_LIST", 15, "      59", "atom 59 is out of range");
}

TEST_F(Prmtop, ACutIsFoundInEverySection) {
  for (std::size_t place = text.find("%FLAG"); place != std::string::npos;
       place = clean.find("%FLAG", place + 1)) {
    const std::size_t values = clean.find('\n', clean.find("%FORMAT", place)) + 1;
    text.resize(values + 1);
    EXPECT_THAT(error(), HasSubstr("cut short")) << clean.substr(place, 30);
  }
}

TEST_F(Prmtop, OtherFilesAreRecognised) {
  text = read_text("tests/data/vacuum.rst7.gz");
  EXPECT_THAT(error(), HasSubstr("swapped"));
  text += clean;
  EXPECT_THAT(error(), HasSubstr("TITLE: this section is also on line 2"));
  text = "ACE\n    22     7    12     9    25    11    43    24     0     0    99     3\n";
  EXPECT_THAT(error(), HasSubstr("format of Amber 6"));
  text.clear();
  EXPECT_THAT(error(), HasSubstr("empty"));
}

TEST(NewerPrmtop, HasTheTableOfTwelveSixFourIons) {
  const Topology topology = amber::read_prmtop("tests/data/lj_12_6_4.prmtop.gz");
  EXPECT_EQ(topology.c4.size(), topology.lennard_jones.size());
  EXPECT_GT(std::ranges::max(topology.c4), 0);
}

TEST(NewerPrmtop, HasAMapAlongTheBackbone) {
  const Topology topology = amber::read_prmtop("tests/data/cmap.prmtop.gz");
  ASSERT_EQ(topology.bonded.of<CmapTorsion>().size(), 1);
  std::vector<std::string> names;
  for (const int atom : topology.bonded.of<CmapTorsion>()[0].atoms)
    names.push_back(topology.atoms[atom].name);
  EXPECT_THAT(names, testing::ElementsAre("C", "N", "CA", "C", "N"));
  EXPECT_EQ(topology.cmap_grids.at(topology.bonded.of<CmapTorsion>()[0].grid).energy.size(),
            24 * 24);
}

TEST(NewerPrmtop, HasTheExtraPointOfOpcWater) {
  Topology topology = amber::read_prmtop("tests/data/extra_points.prmtop.gz");
  ASSERT_EQ(topology.virtual_sites.size(), 1);
  const VirtualSite& site = topology.virtual_sites[0];
  EXPECT_THAT(site.parents, testing::ElementsAre(0, 1, 2));
  // The point is 0.1594 Å from the oxygen, whose bonds are 0.8724 Å long and 103.6° apart.
  EXPECT_NEAR(site.a, 0.1594 / (2 * 0.8724 * std::cos(51.8 * std::numbers::pi / 180)), 2e-5);
  EXPECT_EQ(site.b, site.a);
  EXPECT_EQ(topology.bonded.of<HarmonicBond>().size(), 4);
  constrain(topology, Constraints::water);
  EXPECT_TRUE(topology.bonded.of<HarmonicBond>().empty());
}

TEST_F(Prmtop, AnExtraPointOutsideWaterIsRefused) {
  set("MASS", 3, "  0.00000000E+00");
  EXPECT_THAT(error(), HasSubstr("extra points only in water"));
}

TEST_F(Prmtop, EveryReasonForARefusalIsListed) {
  set("IPOL", 0, "       1");
  for (const int index : {9, 20, 29}) set("POINTERS", index, "       1");
  remove("HBOND_ACOEF");
  for (const auto* section : {"HBOND_ACOEF", "AMOEBA_VDW_TYPES", "NEW_TERM"}) {
    append(section, "1.0");
  }
  const std::string message = error();
  for (const auto* reason : {"polarisability", "(LES)", "perturbation", "solvent cap", "10-12",
                             "the AMOEBA", "NEW_TERM: this section is unknown"}) {
    EXPECT_THAT(message, HasSubstr(reason));
  }
}

}  // namespace
}  // namespace roil

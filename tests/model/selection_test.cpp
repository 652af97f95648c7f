#include "roil/model/molecules/selection/selection.hpp"

#include <gmock/gmock.h>

#include "model/sketch.hpp"
#include "roil/model/spelling.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Topology mixture() {
  Sketch sketch;
  sketch.residue("ACE", {"CH3", "C"}, {{0, 1}});  // 0, 1
  sketch.join(1,
              sketch.residue("XYZ", {"N", "CA", "HA", "C"}, {{0, 1}, {1, 2}, {1, 3}}));  // 2 to 5
  sketch.residue("SAM", {"N", "CA", "C"}, {{0, 1}, {1, 2}});                             // 6 to 8
  sketch.residue("DA5", {"C5'", "C4'", "C3'"}, {{0, 1}, {1, 2}});                        // 9 to 11
  sketch.join(11, sketch.residue("DT3", {"C5*", "C4*", "C3*"}, {{0, 1}, {1, 2}}));       // 12 to 14
  sketch.atoms[sketch.residue("K+", {"K+"})].charge = 1;                                 // 15
  sketch.water();                                                                        // 16 to 18
  return sketch;
}

std::vector<int> picked(std::string_view text) { return select_atoms(mixture(), text); }

std::string error_of(std::string_view text) {
  return input_error_of([&] { picked(text); });
}

TEST(Selection, ClassesFollowStructure) {
  EXPECT_EQ(picked("all").size(), 19);
  EXPECT_THAT(picked("none"), IsEmpty());
  EXPECT_THAT(picked("protein"), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(picked("backbone"), ElementsAre(1, 2, 3, 5));
  EXPECT_THAT(picked("nucleic"), ElementsAre(9, 10, 11, 12, 13, 14));
  EXPECT_THAT(picked("ions"), ElementsAre(15));
  EXPECT_THAT(picked("water"), ElementsAre(16, 17, 18));
  EXPECT_THAT(picked("hydrogen"), ElementsAre(4, 17, 18));
}

TEST(Selection, NamesTakeListsAndWildcards) {
  EXPECT_THAT(picked("name CA"), ElementsAre(3, 7));
  EXPECT_THAT(picked("name H*, C3'"), ElementsAre(4, 11, 17, 18));
  EXPECT_THAT(picked("name H?"), ElementsAre(4, 17, 18));
  EXPECT_THAT(picked("resname HOH WAT K+"), ElementsAre(15, 16, 17, 18));
  EXPECT_THAT(picked("element n K"), ElementsAre(2, 6, 15));
}

TEST(Selection, RangesIncludeBothEnds) {
  EXPECT_THAT(picked("resid 1 6"), ElementsAre(0, 1, 15));
  EXPECT_THAT(picked("index 0 2-3 5:6 17 to 18"), ElementsAre(0, 2, 3, 5, 6, 17, 18));
  EXPECT_THAT(picked("serial 1 19"), ElementsAre(0, 18));
}

TEST(Selection, NotBindsTightestAndOrLoosest) {
  EXPECT_THAT(picked("ion or water and not hydrogen"), ElementsAre(15, 16));
  EXPECT_THAT(picked("not hydrogen and water"), ElementsAre(16));
  EXPECT_THAT(picked("(protein or water)and(hydrogen)"), ElementsAre(4, 17, 18));
  EXPECT_THAT(picked("not not ion"), ElementsAre(15));
}

TEST(Selection, MistakesGetAColumnAndAHint) {
  EXPECT_EQ(error_of("not watr"),
            "column 5 of 'not watr': unknown word 'watr'; did you mean 'water'?");
  EXPECT_THAT(error_of("protein AND name CA"), HasSubstr("did you mean 'and'?"));
  EXPECT_THAT(error_of("name CA protein"), HasSubstr("expected 'and' or 'or' before 'protein'"));
  EXPECT_THAT(error_of("name ca"), HasSubstr("no atom is named 'ca'; did you mean 'CA'?"));
  EXPECT_THAT(error_of("not resname HOH"), HasSubstr("no residue is named 'HOH'"));
  EXPECT_THAT(error_of(":1-5@CA"), HasSubstr("expected one of all, none, protein"));
  EXPECT_THAT(error_of("element Qq"), HasSubstr("column 9"));
  EXPECT_THAT(error_of("resid 0"), HasSubstr("runs from 1 to 7"));
  EXPECT_THAT(error_of("index 3-19"), HasSubstr("runs from 0 to 18"));
  EXPECT_THAT(error_of("resid 3-2"), HasSubstr("ends before it starts"));
  EXPECT_THAT(error_of("resid 3 to"), HasSubstr("expected a number"));
  EXPECT_THAT(error_of("name and water"), HasSubstr("needs a value"));
  EXPECT_THAT(error_of("(water"), HasSubstr("never closed"));
  EXPECT_THAT(error_of("water)"), HasSubstr("closes nothing"));
  EXPECT_THAT(error_of("water or"), HasSubstr("expected a selection"));
  EXPECT_THAT(error_of(""), HasSubstr("expected a selection"));
}

TEST(Spelling, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> keys = {"timestep", "temperature", "steps", "tau"};
  EXPECT_EQ(closest_word("timestpe", keys), "timestep");
  EXPECT_EQ(closest_word("Time_Step", keys), "timestep");
  EXPECT_EQ(closest_word("temp", keys), "temperature");
  EXPECT_EQ(closest_word("tua", keys), "tau");
  EXPECT_EQ(closest_word("pressure", keys), std::nullopt);
  EXPECT_EQ(suggestion("pressure", keys), "");
}

}  // namespace
}  // namespace roil

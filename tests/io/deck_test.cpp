#include "roil/io/deck/deck.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/every_kind_of_key.hpp"
#include "support/input_error.hpp"

namespace roil::deck {
namespace {

using testing::HasSubstr;

Deck read(const std::string& yaml, const std::vector<std::string>& overrides = {}) {
  Node document = parse_yaml(yaml, "d.yaml");
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  return resolve(document, schema(), "/data");
}

std::string refusal(const std::string& yaml, const std::vector<std::string>& overrides = {}) {
  return input_error_of([&] { read(yaml, overrides); });
}

TEST(Deck, KeysOfOneNameTakeTheUnitOfTheirKind) {
  EXPECT_DOUBLE_EQ(read("strength: 1 kcal/mol A^6")["strength"].number, 4.184e-6);
  const Deck angular = read("{modifier: switch, from: 1 nm, strength: 1 kJ/mol/deg^2}");
  EXPECT_NEAR(angular["strength"].number, 3282.806, 1e-3);
  EXPECT_THAT(refusal("strength: 1 kJ/mol"), HasSubstr("needs a unit such as 'kJ/mol nm^6'"));
  EXPECT_THAT(refusal("strength: 1"), HasSubstr("needs a unit such as"));
  EXPECT_NEAR(read("{units: lj, angle: 90 deg}")["angle"].number, 1.5707963, 1e-7);
  EXPECT_THAT(refusal("{units: lj, angle: 90}"), HasSubstr("needs a unit of angle"));
}

TEST(Deck, OneValueMayStandForAList) {
  EXPECT_TRUE(read("axes: yes")["axes"].item(2).flag);
  EXPECT_FALSE(read("axes: [yes, yes, no]")["axes"].item(2).flag);
  EXPECT_THAT(read("axes: yes").to_yaml(), HasSubstr("axes: true\n"));
  EXPECT_THAT(refusal("axes: [yes, no]"), HasSubstr("expected 3 values"));
}

TEST(Deck, AnEmptyListIsNoneWhereItsKeyAllows) {
  EXPECT_EQ(read("names: []").root.find("names"), nullptr);
  EXPECT_THAT(refusal("axes: []"), HasSubstr("axes: has no value"));
}

TEST(Deck, DefaultsSuitTheUnits) {
  EXPECT_EQ(read("tail: yes")["cutoff"].number, 0.9);
  EXPECT_EQ(read("units: lj")["cutoff"].number, 2.5);
  EXPECT_EQ(read("units: lj").root.find("from"), nullptr);
}

TEST(Deck, TheResolvedDeckHasEveryDefaultAndReadsBackTheSame) {
  const Deck deck = read("input: a b.top\ncells: [1e3, 2]\nstages: [{name: 'x: y', steps: 3}]");
  EXPECT_THAT(deck.to_yaml(), HasSubstr("cutoff: 0.9 nm\nmodifier: shift\ninput: /data/a b.top"));
  EXPECT_EQ(deck["cells"].children[0].integer, 1000);
  EXPECT_EQ(read(deck.to_yaml()).to_yaml(), deck.to_yaml());
}

TEST(Deck, AnIntervalIsStepsTimeOrWallTime) {
  EXPECT_EQ(read("every: 500 steps")["every"].integer, 500);
  EXPECT_EQ(read("every: 2 ns")["every"].interval_type, IntervalType::time);
  EXPECT_EQ(read("every: 15 min")["every"].interval_type, IntervalType::wall_time);
  EXPECT_EQ(read("every: 15 min")["every"].number, 900);
}

TEST(Deck, MistakesNameLineKeyAndCause) {
  for (const auto& [yaml, message] : std::vector<std::pair<std::string, std::string>>{
           {"tail: no\ncutof: 1 nm", "d.yaml:2:1: cutof: unknown key; did you mean 'cutoff'?"},
           {"cutoff: 0.9", "d.yaml:1:9: cutoff: 0.9 needs a unit of length, such as '0.9 nm'"},
           {"cutoff: -1 nm", "d.yaml:1:9: cutoff: must be positive, not '-1 nm'"},
           {"cutoff:", "d.yaml:1:1: cutoff: has no value"},
           {"cutoff: [1 nm]", "cutoff: expected one value"},
           {"modifier: swich", "is not one of shift, switch; did you mean 'switch'?"},
           {"modifier: switch", "from: missing (the switch's start)"},
           {"from: 1 nm", "from: applies only where 'modifier' is switch"},
           {"tail: maybe", "expected true or false"},
           {"every: 100", "100 needs a unit, such as '100 steps' or '100 ps'"},
           {"cells: [1, 2.5]", "d.yaml:1:12: cells[1]: '2.5' is not whole"},
           {"cells: [1]", "cells: expected 2 values, not 1"},
           {"stages: {name: a}", "stages: expected a list"},
           {"stages: [{name: a}]", "stages[0]: needs 'duration' or 'steps'"},
           {"stages: [{name: a, steps: 1, duration: 1 ps}]", "not both"},
           {"stages: [{name: a, duration: 0,5 ps}]", "duration: '0,5 ps' has a comma"},
           {"stages: [{name:a, steps: 1}]", "a colon needs a space after it"},
           {"tail: no\ntail: yes", "d.yaml:2:1: tail: given twice; first at d.yaml:1:1"},
           {"stages:\n\t- name: a", "d.yaml:2:1: a tab indents this line"},
           {"tail:\u00A0no", "d.yaml:1:6: this is a no-break space"},
           {"cells: [1, 2", "not valid YAML"},
           {"tail: no\n---\ntail: yes", "a second YAML document"},
           {"# nothing", "d.yaml: the deck is empty"}}) {
    EXPECT_THAT(refusal(yaml), HasSubstr(message)) << yaml;
  }
}

TEST(Deck, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = read("cutoff: 1 nm\ntail: true\n").to_yaml();
  for (const char* yaml : {"\xEF\xBB\xBF"
                           "cutoff: 1 nm\r\ntail: True\r\n",
                           "# old Mac\rcutoff: 1 nm\rtail: true\r",
                           "---\ncutoff: \"1 nm\"  \n\n\ntail: on\t# why\n...\n"}) {
    EXPECT_EQ(read(yaml).to_yaml(), clean) << yaml;
  }
}

TEST(Deck, AnchorsAndMergeKeysWork) {
  const Deck deck = read("stages:\n  - &first {name: a, steps: 7}\n  - {<<: *first, name: b}");
  EXPECT_EQ(deck["stages"].children[1]["name"].text, "b");
  EXPECT_EQ(deck["stages"].children[1]["steps"].integer, 7);
}

TEST(Deck, AliasesCannotExpandWithoutLimit) {
  std::string yaml = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 40; ++i) {
    yaml += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(refusal(yaml), HasSubstr("more than 200000 values"));
}

TEST(Deck, OverridesReplaceAddAndRemove) {
  const Deck deck = read("tail: no\nstages: [{name: a, steps: 1}, {name: b, duration: 1 ps}]",
                         {"cells=[4,5]", "tail=null", "stages.a.steps=9", "stages[1].steps=2"});
  EXPECT_EQ(deck["cells"].children[1].integer, 5);
  EXPECT_EQ(deck.root.find("tail"), nullptr);
  EXPECT_EQ(deck["stages"].children[0]["steps"].integer, 9);
  EXPECT_EQ(deck["stages"].children[1].find("duration"), nullptr);
}

TEST(Deck, ABadOverrideIsBlamedOnTheCommandLine) {
  const std::string yaml = "stages: [{name: production, steps: 1}]";
  EXPECT_THAT(refusal(yaml, {"cutoff=1"}), HasSubstr("--set cutoff=1: cutoff: 1 needs a unit"));
  EXPECT_THAT(refusal(yaml, {"cutoff"}), HasSubstr("expected KEY=VALUE"));
  EXPECT_THAT(refusal(yaml, {"stages.producton.steps=1"}), HasSubstr("did you mean 'production'?"));
}

TEST(Deck, TheSameValueInAnotherUnitIsNoDifference) {
  const auto difference = [](const std::string& before, const std::string& now) {
    const Deck stored = read(read(before).to_yaml());
    return find_difference(stored.root, read(now).root, Compare::everything).value_or("");
  };
  EXPECT_EQ(difference("tail: no", "tail: false\ncutoff: 9 A"), "");
  EXPECT_THAT(difference("tail: no", "tail: no\ncutoff: 1 nm"), HasSubstr("but was '0.9 nm'"));
  EXPECT_THAT(difference("tail: no", "cutoff: 9 A"), HasSubstr("tail: is missing"));
}

}  // namespace
}  // namespace roil::deck

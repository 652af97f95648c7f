#include "roil/model/units.hpp"

#include <gmock/gmock.h>

#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::HasSubstr;

double parse(std::string_view text, Quantity quantity, std::string_view system = "molecular") {
  return UnitSystem(system).parse(text, quantity);
}

std::string refusal(std::string_view text, Quantity quantity) {
  return input_error_of([&] { parse(text, quantity); });
}

TEST(Units, EachSpellingGivesTheSameDouble) {
  for (const char* text : {"0.9 nm", "0.9nm", "9 \u00C5", "9 \u212B", "9 A", "9 angstrom", "900 pm",
                           "9e-10 m", "+0.9\u00A0nm"}) {
    EXPECT_EQ(parse(text, Quantity::length), 0.9) << text;
  }
  for (const char* text : {"2 /ps", "2/ps", "2 1/ps", "2 ps^-1", "2 ps-1", "0.002 /fs"}) {
    EXPECT_EQ(parse(text, Quantity::rate), 2) << text;
  }
  for (const char* text : {"418.4 kJ/mol/nm^2", "1 kcal/mol/A**2", "1 kcal/(mol \u00C5\u00B2)",
                           "418.4 kJ mol^-1 nm^-2"}) {
    EXPECT_DOUBLE_EQ(parse(text, Quantity::stiffness), 418.4) << text;
  }
}

TEST(Units, ConvertToTheModelAndBack) {
  EXPECT_NEAR(parse("1 eV", Quantity::energy, "metal"), 96.48533212, 1e-8);
  EXPECT_NEAR(parse("1 bar", Quantity::pressure), 0.0602214076, 1e-15);
  EXPECT_NEAR(parse("1 g/cm^3", Quantity::density), 602.214076, 1e-10);
  EXPECT_DOUBLE_EQ(parse("15 mm^2/s", Quantity::viscosity, "si"), 1.5e-5);
  EXPECT_EQ(UnitSystem("real").show(parse("1.01325 bar", Quantity::pressure), Quantity::pressure),
            "1 atm");
  EXPECT_DOUBLE_EQ(UnitSystem("real").scale(Quantity::time), 1000);
}

TEST(Units, MistakesAreNamed) {
  EXPECT_EQ(refusal("0.9", Quantity::length), "0.9 needs a unit of length, such as '0.9 nm'");
  EXPECT_THAT(refusal("2 fs", Quantity::length), HasSubstr("'fs' is not a unit of length"));
  EXPECT_THAT(refusal("1 kj/mol", Quantity::energy), HasSubstr("did you mean 'kJ'?"));
  EXPECT_THAT(refusal("0,9 nm", Quantity::length), HasSubstr("has a comma"));
  EXPECT_THAT(refusal("nan nm", Quantity::length), HasSubstr("not a finite number"));
  EXPECT_THAT(refusal("500 kJ/nm", Quantity::force), HasSubstr("is the unit right?"));
  EXPECT_THAT(refusal("1 nm^", Quantity::length), HasSubstr("is not a unit"));
}

TEST(Units, ReducedUnitsTakeBareNumbers) {
  EXPECT_EQ(parse("2.5", Quantity::length, "lj"), 2.5);
  EXPECT_THAT(input_error_of([] { parse("2.5 nm", Quantity::length, "lj"); }),
              HasSubstr("takes no unit under 'units: lj'"));
}

}  // namespace
}  // namespace roil

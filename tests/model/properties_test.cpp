// Laws that must hold for any input, tried on seeded random ones.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "model/sketch.hpp"
#include "roil/model/molecules/molecules.hpp"
#include "roil/model/molecules/selection/selection.hpp"
#include "roil/model/seeded_random.hpp"
#include "roil/model/units.hpp"

namespace roil {
namespace {

constexpr int trials = 500;

TEST(Property, AQuantityThatIsShownReadsBack) {
  SeededRandom random(1);
  for (const char* name : {"molecular", "metal", "real", "lj", "si", "none"}) {
    const UnitSystem units(name);
    for (int trial = 0; trial < trials; ++trial) {
      const auto quantity = static_cast<Quantity>(random.below(int(Quantity::viscosity) + 1));
      const double value = (random.uniform() - 0.3) * std::pow(10, 40 * random.uniform() - 20);
      const std::string text = units.show(value, quantity, 17);
      EXPECT_NEAR(units.parse(text, quantity) / value, 1, 1e-14) << name << ": " << text;
    }
  }
}

TEST(Property, UnitsMultiplyAsTheirFactorsDo) {
  const std::pair<const char*, double> lengths[] = {{"nm", 1}, {"A", 0.1}, {"pm", 1e-3}};
  SeededRandom random(2);
  for (int trial = 0; trial < trials; ++trial) {
    const auto [first, a] = lengths[random.below(3)];
    const auto [second, b] = lengths[random.below(3)];
    const int power = 1 + static_cast<int>(random.below(3));
    const std::string text = random.below(2) == 0
                                 ? fmt::format("2 {}^{}/{}^{}", first, power + 3, second, power)
                                 : fmt::format("2 {}-{} {}**{}", second, power, first, power + 3);
    const double expected = 2 * std::pow(a, power + 3) / std::pow(b, power);
    EXPECT_NEAR(UnitSystem("molecular").parse(text, Quantity::volume) / expected, 1, 1e-13) << text;
  }
}

struct Chosen {
  std::string text;
  std::uint32_t atoms;  ///< A bit for each of 30.
};

Chosen random_selection(SeededRandom& random, int depth) {
  constexpr std::uint32_t all = (1U << 30) - 1;
  const auto kind = depth == 0 ? 0 : random.below(4);
  if (kind == 0) {
    const auto first = random.below(30), last = first + random.below(30 - first);
    return {random.below(2) == 0 ? fmt::format("index {}:{}", first, last)
                                 : fmt::format("serial {} to {}", first + 1, last + 1),
            (2U << last) - (1U << first)};
  }
  const Chosen a = random_selection(random, depth - 1), b = random_selection(random, depth - 1);
  if (kind == 1) return {"not " + a.text, all & ~a.atoms};
  if (kind == 2) return {fmt::format("({} and {})", a.text, b.text), a.atoms & b.atoms};
  // With no inner parentheses, `and` binds before `or`.
  return {fmt::format("({} or {} and index 0-9)", a.text, b.text), a.atoms | (b.atoms & 1023)};
}

TEST(Property, SelectionsAreSets) {
  Sketch sketch;
  sketch.chain(30);
  SeededRandom random(3);
  for (int trial = 0; trial < trials; ++trial) {
    const Chosen expected = random_selection(random, 4);
    std::uint32_t found = 0;
    for (const int atom : select_atoms(sketch, expected.text)) found |= 1U << atom;
    EXPECT_EQ(found, expected.atoms) << expected.text;
  }
}

TEST(Property, WrappingMovesWholeMoleculesByBoxVectorsIntoTheBox) {
  Sketch sketch;
  for (int k = 0; k < 5; ++k) sketch.water();
  const Molecules molecules(sketch);
  SeededRandom random(4);
  const auto any = [&](double most) { return most * (2 * random.uniform() - 1); };
  for (int trial = 0; trial < trials; ++trial) {
    const Box box =
        Box{{3 + any(1), 0, 0}, {any(6), 3 + any(1), 0}, {any(6), any(6), 3 + any(1)}}.reduced();
    Frame frame{.box = box};
    std::vector<Vec3d> whole;
    for (int atom = 0; atom < 15; ++atom) {
      whole.push_back(atom % 3 == 0
                          ? Vec3d{any(50), any(50), any(50)}
                          : whole[atom - atom % 3] + random.direction({0, 0, 1}, -1) * 0.1);
      frame.positions.push_back(
          whole.back() + box.cartesian({std::rint(any(3)), std::rint(any(3)), std::rint(any(3))}));
    }
    molecules.make_whole(frame);
    molecules.wrap(frame);
    for (int atom = 0; atom < 15; ++atom) {
      const auto shift = [&](int of) { return box.fractional(frame.positions[of] - whole[of]); };
      for (int axis = 0; axis < 3; ++axis) {
        EXPECT_NEAR(shift(atom)[axis], std::rint(shift(atom - atom % 3)[axis]), 1e-9);
        EXPECT_NEAR(box.fractional(frame.positions[atom])[axis], 0.5, 0.6);
      }
    }
  }
}

}  // namespace
}  // namespace roil

// What is written reads back, for seeded random contents.

#include <gtest/gtest.h>

#include "io/disk.hpp"
#include "model/sketch.hpp"
#include "roil/io/deck/node.hpp"
#include "roil/io/formats/system_files.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil {
namespace {

deck::Node random_node(SeededRandom& random, int depth) {
  using Form = deck::Node::Form;
  const char* pieces[] = {"a", "1", "-", ": ", "#", "'", "\"", ",",    "[",
                          "}", "&", "*", "\\", " ", "é", "~",  "null", "\n"};
  const auto text = [&] {
    std::string joined;
    for (auto k = random.below(4); k > 0; --k) joined += pieces[random.below(std::size(pieces))];
    return joined + (random.below(2) == 0 ? "x" : "null");
  };
  if (depth == 0) return {.form = Form::scalar, .text = text()};
  deck::Node node{.form = random.below(2) == 0 ? Form::list : Form::map};
  for (auto k = random.below(4); k > 0; --k) {
    node.children.push_back(random_node(random, static_cast<int>(random.below(depth))));
    if (node.form == Form::map) node.children.back().name = text() + std::to_string(k);
  }
  return node;
}

bool are_alike(const deck::Node& a, const deck::Node& b) {
  return a.form == b.form && a.text == b.text && a.name == b.name &&
         std::equal(a.children.begin(), a.children.end(), b.children.begin(), b.children.end(),
                    are_alike);
}

TEST(RoundTrip, OfYaml) {
  SeededRandom random(5);
  for (int trial = 0; trial < 500; ++trial) {
    const deck::Node node = random_node(random, 4);
    const std::string yaml = deck::to_yaml(node);
    EXPECT_TRUE(are_alike(deck::parse_yaml_value(yaml, "here"), node)) << yaml;
  }
}

using CoordinateRoundTrip = InEmptyFolder;

TEST_F(CoordinateRoundTrip, KeepsTheDigitsOfEachFormat) {
  SeededRandom random(6);
  const auto any = [&](double most) { return most * (2 * random.uniform() - 1); };
  for (int trial = 0; trial < 20; ++trial) {
    Sketch sketch;
    for (auto k = random.below(5) + 2; k > 0; --k) sketch.methanol();
    Frame frame{.box =
                    Box{{4 + any(1), 0, 0}, {any(1), 4 + any(1), 0}, {any(1), any(1), 4 + any(1)}}};
    while (frame.positions.size() < sketch.atoms.size())
      frame.positions.push_back({any(90), any(90), any(90)});
    for (const auto& [format, error] : {std::pair{FileFormat::amber, 1e-6},
                                        {FileFormat::gromacs, 1e-3},
                                        {FileFormat::openmm, 1e-12},
                                        {FileFormat::xyz, 1e-6},
                                        {FileFormat::pdb, 1e-3},
                                        {FileFormat::mmcif, 1e-3}}) {
      const Coordinates found =
          read_coordinates(write_coordinates(folder / "frame", format, sketch, frame), sketch);
      SCOPED_TRACE(format_name(format));
      EXPECT_EQ(found.format, format);
      EXPECT_LT(norm(found.frame.box.value().c - frame.box->c), error);
      for (std::size_t atom = 0; atom < sketch.atoms.size(); ++atom)
        EXPECT_LT(norm(found.frame.positions[atom] - frame.positions[atom]), error);
    }
  }
}

}  // namespace
}  // namespace roil

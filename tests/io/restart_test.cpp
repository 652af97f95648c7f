#include <iterator>

#include <gmock/gmock.h>

#include "io/amber_files.hpp"
#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/text/text_file.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::AllOf;
using testing::HasSubstr;

MATCHER_P(IsNear, expected, "") { return norm(arg - expected) < 1e-12; }

class Restart : public WithInputFiles {
 protected:
  Frame read(std::string_view content, std::size_t atoms) const {
    return amber::read_coordinates(write("a.rst7", content), atoms);
  }
  std::string error(std::string_view content, std::size_t atoms = 3) const {
    return input_error_of([&] { read(content, atoms); });
  }

  const std::string header = "three atoms\n    3  0.1000000E+02\n";
  const std::string positions =
      "   1.0000000-123.0000000-456.00000001000.0000000   5.0000000   6.0000000\n"
      "   7.0000000   8.0000000   9.0000000\n";
  const std::string six_velocities =
      "   1.0000000   0.1000000   0.2000000   0.3000000   0.4000000   0.5000000\n";
  const std::string velocities = six_velocities + "   0.6000000   0.7000000   0.8000000\n";
  const std::string box =
      "  30.0000000  40.0000000  50.0000000  90.0000000  90.0000000  90.0000000\n";
};

TEST_F(Restart, FieldsMayTouch) {
  const Frame frame = read(header + positions, 3);
  EXPECT_THAT(frame.positions.at(0), IsNear(Vec3d{0.1, -12.3, -45.6}));
  EXPECT_THAT(frame.positions.at(1), IsNear(Vec3d{100, 0.5, 0.6}));
  EXPECT_TRUE(frame.velocities.empty());
  EXPECT_FALSE(frame.box);
}

TEST_F(Restart, VelocitiesAndBoxAreEachOptional) {
  const Frame full = read(header + positions + velocities + box, 3);
  EXPECT_DOUBLE_EQ(full.velocities.at(0).x, 2.0455);
  EXPECT_EQ(full.box, (Box{{3, 0, 0}, {0, 4, 0}, {0, 0, 5}}));
  EXPECT_EQ(read(header + positions + velocities, 3).velocities, full.velocities);
  EXPECT_EQ(read(header + positions + box, 3).box, full.box);
  EXPECT_EQ(read(header + positions + box.substr(0, 36) + "\n", 3).box, full.box);
  EXPECT_FALSE(read(header + positions + "0 0 0 90 90 90\n", 3).box);
}

TEST_F(Restart, EditingLeavesTheResultAlone) {
  const Frame expected = read(header + positions + box, 3);
  for (const std::string& content :
       {as_edited_on_windows(header + positions + box), header + positions + box + "\n  \n",
        "\n3\n" + positions + "30 40.0\t5D1 90 90 90"}) {
    const Frame frame = read(content, 3);
    EXPECT_EQ(frame.positions, expected.positions);
    EXPECT_EQ(frame.box, expected.box);
  }
}

TEST_F(Restart, OneOrTwoAtomsHaveABoxOnlyIfItLooksLikeOne) {
  const std::string two = "two\n2\n1 2 3 4 5 6\n", one = "one\n1\n1 2 3\n";
  EXPECT_TRUE(read(two + box, 2).box);
  EXPECT_TRUE(read(two + box, 2).velocities.empty());
  EXPECT_FALSE(read(two + six_velocities, 2).box);
  EXPECT_EQ(read(two + six_velocities + box, 2).velocities.size(), 2);
  EXPECT_TRUE(read(one + box, 1).velocities.empty());
  EXPECT_EQ(read(one + "0.1 0.2 0.3\n", 1).velocities.size(), 1);
  EXPECT_TRUE(read(one + "30 30 30\n", 1).box);
}

TEST_F(Restart, TheBoxIsReduced) {
  const Box reduced = read(header + positions + "30 60 50 90 90 60\n", 3).box.value();
  EXPECT_THAT(reduced.b, IsNear(Vec3d{0, std::sqrt(27.0), 0}));
}

TEST_F(Restart, FaultsAreNamedWithTheirLine) {
  EXPECT_THAT(error(header + positions, 4),
              AllOf(HasSubstr("a.rst7:2: "), HasSubstr("3 atoms, and the topology has 4")));
  EXPECT_THAT(error(header + positions + "         NaN\n"),
              HasSubstr("a.rst7:5: expected a finite"));
  EXPECT_THAT(error(header + "   1.0000000************\n"), HasSubstr("a.rst7:3: asterisks"));
  EXPECT_THAT(error(header + positions + "30 30 30 30 30 100\n"),
              HasSubstr("a.rst7:5: 30, 30, 30, 30, 30, 100 are not"));
  EXPECT_THAT(error(header + positions + positions + positions), HasSubstr("several frames"));
  EXPECT_THAT(error("title\n   1.000   2.000   3.000\n"), HasSubstr("trajectory"));
  EXPECT_THAT(error(read_text("tests/data/vacuum.prmtop.gz")), HasSubstr("swapped"));
}

TEST_F(Restart, ACutIsRefusedUnlessItLeavesAWholeRestart) {
  const std::string whole = header + positions + velocities + box;
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
    const std::size_t end = whole.substr(0, size).find_last_not_of(" \n") + 2;
    const bool complete =
        end == (header + positions).size() || end == (header + positions + velocities).size();
    EXPECT_EQ(error(whole.substr(0, size)) == "accepted", complete) << whole.substr(0, size);
  }
}

class NetcdfRestart : public Restart {
 protected:
  std::string bytes = read_text("tests/data/triclinic.ncrst");
  const std::size_t atoms = amber::read_prmtop("tests/data/triclinic.prmtop.gz").atoms.size();
};

#if ROIL_HAS_NETCDF

TEST_F(NetcdfRestart, AgreesWithTheTextFile) {
  const Frame frame = read(bytes, atoms);
  const Frame expected = amber::read_coordinates("tests/data/triclinic.rst7.gz", atoms);
  for (std::size_t i = 0; i < atoms; ++i) {
    ASSERT_THAT(frame.positions.at(i), IsNear(expected.positions.at(i)));
    // ParmEd stores the scale factor in single precision.
    ASSERT_LT(norm(frame.velocities.at(i) - expected.velocities.at(i)), 1e-6);
  }
  EXPECT_THAT(frame.box.value().c, IsNear(expected.box.value().c));
}

TEST_F(NetcdfRestart, FaultsAreNamed) {
  EXPECT_THAT(error(bytes, 5), HasSubstr("another system"));
  for (const std::size_t size : {std::size_t{40}, bytes.size() / 2, bytes.size() - 16}) {
    EXPECT_THAT(error(bytes.substr(0, size), atoms), HasSubstr("cut short")) << size;
  }
  std::string trajectory = bytes;
  trajectory.replace(trajectory.find("label"), 5, "frame");
  EXPECT_THAT(error(trajectory, atoms), HasSubstr("trajectory, not a restart"));
  bytes.replace(bytes.size() / 4, 16, 16, '\xFF');
  EXPECT_THAT(error(bytes, atoms), AllOf(HasSubstr("coordinates: "), HasSubstr("NaN")));
}

#else

TEST_F(NetcdfRestart, NamesTheOptionThatLeftItOut) {
  EXPECT_THAT(error(bytes, atoms), HasSubstr("ROIL_NETCDF"));
}

#endif

using TextFile = WithInputFiles;

TEST_F(TextFile, FaultsAreNamed) {
  const auto error_of = [](const std::filesystem::path& path) {
    return input_error_of([&] { read_text(path); });
  };
  EXPECT_THAT(error_of(folder / "absent"), HasSubstr("absent: can't be read: No such file"));
  EXPECT_THAT(error_of(folder), HasSubstr("directory"));

  std::ifstream stream("tests/data/vacuum.prmtop.gz", std::ios::binary);
  std::string packed(std::istreambuf_iterator<char>(stream), {});
  EXPECT_THAT(error_of(write("cut.gz", packed.substr(0, packed.size() - 9))),
              HasSubstr("cut short"));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(error_of(write("flipped.gz", packed)), HasSubstr("damaged"));
}

}  // namespace
}  // namespace roil

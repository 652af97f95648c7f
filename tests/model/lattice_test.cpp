#include "roil/model/molecules/builders/lattice.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "roil/model/molecules/prepare/contacts.hpp"
#include "support/monatomic.hpp"

namespace roil {
namespace {

TEST(Lattice, HasItsDensityAndCoordination) {
  struct Case {
    Lattice lattice;
    std::size_t neighbours;
    double spacing;
  };
  for (const auto& [lattice, neighbours, spacing] :
       {Case{Lattice::sc, 6, 1}, Case{Lattice::bcc, 8, std::sqrt(0.75)},
        Case{Lattice::fcc, 12, std::sqrt(0.5)}}) {
    const double constant = lattice_constant(lattice, 0.8442);
    const Frame frame = make_lattice({lattice, {3, 4, 5}, constant});
    const std::size_t count = frame.positions.size();
    EXPECT_NEAR(count / frame.box->volume(), 0.8442, 1e-12);
    const Contacts shell =
        find_contacts(monatomic_topology(count, {"A", 1}, {}), frame, 1.01 * spacing * constant);
    ASSERT_EQ(2 * shell.count, neighbours * count);
    EXPECT_NEAR(shell.closest->distance, spacing * constant, 1e-12);
  }
}

}  // namespace
}  // namespace roil

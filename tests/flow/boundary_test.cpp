// Which links a block gets, and which rule each of them follows.

#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "flow/flows.hpp"
#include "roil/flow/lbm/boundaries/registry.hpp"
#include "roil/flow/lbm/links/link_table.hpp"

namespace roil::testing {
namespace {

using lbm::BoundaryRules;

lbm::LinkTable table_of(const lbm::Settings& settings, bool padded = false) {
  return lbm::build_link_table(settings, fluid::Slab(settings.grid), lbm::Stencil{9}, padded);
}

const lbm::Link& link_at(const lbm::LinkTable& table, Vec3<int> cell, Vec3<int> c) {
  for (const lbm::Link& link : table.links) {
    if (link.cell.as<int>() == cell && link.c() == c) return link;
  }
  throw std::out_of_range("there is no such link");
}

TEST(BoundaryLinks, EachPatchFollowsItsRule) {
  const lbm::Settings settings = tunnel({22, 12, 1}, lbm::find_collision("trt"));
  const lbm::LinkTable table = table_of(settings);
  std::map<std::string, std::set<int>> rules;
  for (const lbm::Link& link : table.links) rules[table.patches[link.patch].name].insert(link.rule);
  const std::map<std::string, std::set<int>> expected = {
      {"x-", {BoundaryRules::index_of<lbm::VelocityInlet>()}},
      {"x+", {BoundaryRules::index_of<lbm::PressureOutlet>()}},
      {"y-", {BoundaryRules::index_of<lbm::BounceBack>()}},
      {"y+", {BoundaryRules::index_of<lbm::FreeSlip>()}},
      {"body 0", {BoundaryRules::index_of<lbm::InterpolatedBounceBack>()}}};
  EXPECT_EQ(rules, expected);
}

TEST(BoundaryLinks, InACornerTheEarlierRuleWins) {
  const lbm::Settings settings = tunnel({22, 12, 1}, lbm::find_collision("trt"));
  const lbm::LinkTable table = table_of(settings);
  const auto patch_at = [&](Vec3<int> cell, Vec3<int> c) {
    return table.patches[link_at(table, cell, c).patch].name;
  };
  EXPECT_EQ(patch_at({0, 0, 0}, {-1, -1, 0}), "x-");
  EXPECT_EQ(patch_at({21, 0, 0}, {1, -1, 0}), "y-");
  EXPECT_EQ(patch_at({21, 11, 0}, {1, 1, 0}), "x+");
}

TEST(BoundaryLinks, APeriodicGridHasThemOnlyAtTheEndsOfPaddedRows) {
  const lbm::Settings settings = periodic_flow({5, 4, 1}, lbm::find_collision("trt"), 0.1);
  EXPECT_TRUE(table_of(settings).links.empty());
  const lbm::LinkTable table = table_of(settings, true);
  EXPECT_EQ(table.links.size(), 2U * 4 * 3);
  for (const lbm::Link& link : table.links)
    EXPECT_EQ(link.rule, BoundaryRules::index_of<lbm::Periodic>());
}

TEST(BoundaryLinks, SlipFacesAroundAGapOfOneCellBounceBack) {
  lbm::Settings settings = periodic_flow({4, 1, 1}, lbm::find_collision("trt"), 0.1);
  set_faces(settings, 1, {lbm::Face::Type::slip}, {lbm::Face::Type::slip});
  const lbm::LinkTable table = table_of(settings);
  const lbm::Link& across = link_at(table, {1, 0, 0}, {0, 1, 0});
  EXPECT_EQ(across.rule, BoundaryRules::index_of<lbm::BounceBack>());
  EXPECT_EQ(across.partner_weight, 0.5F);
  EXPECT_EQ(link_at(table, {1, 0, 0}, {1, 1, 0}).rule, BoundaryRules::index_of<lbm::FreeSlip>());
}

}  // namespace
}  // namespace roil::testing

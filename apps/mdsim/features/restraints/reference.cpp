// `system.reference`: the positions that restraints hold, where those are not the input's.

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {
namespace {

deck::Key reference_file_key() {
  return deck::file("reference", "coordinates for restraints to hold, in place of the input's")
      .about(
          "As `grompp -r` and sander's `-ref`. They serve the topology's position restraints, "
          "and those with `reference: input`.")
      .optional()
      .only_with("topology");
}

/// The file's positions, scaled from its box to the system's.
std::vector<Vec3d> read_reference_positions(const deck::Value& path, const Setup& setup) {
  Topology topology = setup.system.topology;
  Frame frame =
      path.blame([&] { return read_coordinates(path.text, topology, setup.files.options); }).frame;
  if (frame.box && setup.system.has_physical_box) {
    for (Vec3d& position : frame.positions)
      position = setup.system.frame.box->cartesian(frame.box->fractional(position));
  }
  return std::move(frame.positions);
}

/// Positions are never wrapped, so a point must be the image that is nearest to its atom.
void take_nearest_images(md::Restraint& restraint, const PreparedSystem& system) {
  if (!system.frame.box) return;
  for (std::size_t k = 0; k < restraint.points.size(); ++k) {
    const Vec3d position = system.frame.positions[restraint.atoms[k]];
    restraint.points[k] =
        position + system.frame.box->minimum_image(restraint.points[k] - position, system.periodic);
  }
}

void place_reference_points(Setup& setup, const Archive* /*resumed*/) {
  if (setup.stages.empty()) return;
  const deck::Value* path = setup.deck["system"].find("reference");
  const std::vector<Vec3d> positions =
      path ? read_reference_positions(*path, setup) : std::vector<Vec3d>{};
  for (md::Stage& stage : setup.stages) {
    for (md::Restraint& restraint : stage.restraints) {
      if (path && restraint.reference == md::Restraint::Reference::input &&
          restraint.points.empty()) {
        for (const int atom : restraint.atoms) restraint.points.push_back(positions[atom]);
      }
      take_nearest_images(restraint, setup.system);
    }
  }
}

}  // namespace

Feature restraint_reference_feature() {
  return {.keys = {.system = {reference_file_key()}}, .complete = place_reference_points};
}

}  // namespace roil::mdsim

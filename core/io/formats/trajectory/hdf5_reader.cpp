// Roil's HDF5 trajectory, through its H5MD side.

#include <utility>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/io/output/hdf5/file.hpp"
#include "roil/model/errors.hpp"

namespace roil::trajectory {
namespace {

/// The dataset's unit, in the model's.
double h5md_unit_of(const hdf5::Dataset& dataset, Quantity quantity, const UnitSystem& units) {
  const std::optional<std::string> unit = dataset.text("unit");
  if (unit.has_value() == units.is_reduced())
    throw InputError("either the file or the deck is in reduced units, but not both");
  return unit ? units.parse("1 " + *unit, quantity) : 1;
}

void read_h5md_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  const hdf5::File file = hdf5::File::open(input.path);
  if (!file.integer("roil_trajectory_version")) throw InputError("is no trajectory of Roil's");
  const hdf5::Group particles = file.group("particles/trajectory");
  const hdf5::Dataset positions = particles.dataset("position/value"),
                      times = particles.dataset("position/time"),
                      steps = particles.dataset("position/step");
  const hdf5::Shape shape = positions.shape();
  if (shape.size() != 3 || shape[2] != 3) throw InputError("is damaged");
  require_atoms(input, static_cast<std::int64_t>(shape[1]));
  const double length = h5md_unit_of(positions, Quantity::length, input.units),
               time = h5md_unit_of(times, Quantity::time, input.units);
  for (std::uint64_t frame = 0; frame < shape[0]; ++frame) {
    TrajectoryFrame read;
    read.step = steps.read_values<std::int64_t>(frame, 1).front();
    read.time = times.read_values<double>(frame, 1).front() * time;
    read.frame.positions = to_vectors(positions.read_rows<double>(frame, 1), length);
    if (particles.contains("box/edges")) {
      const auto edges = particles.dataset("box/edges/value").read_rows<double>(frame, 1);
      set_edges(to_vectors(edges, length), read.frame);
    }
    visit(std::move(read));
  }
}

}  // namespace

void read_hdf5_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  try {
    read_h5md_frames(input, visit);
  } catch (const hdf5::Error& error) {
    throw InputError(error.what());
  }
}

}  // namespace roil::trajectory

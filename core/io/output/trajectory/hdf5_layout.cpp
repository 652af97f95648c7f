#include "roil/io/output/trajectory/hdf5_layout.hpp"

namespace roil::trajectory {
namespace {

using Integers = std::vector<std::int64_t>;

using frames::multiples;

/// Reduced units have no name. MDAnalysis takes units only as texts of variable length.
void set_unit(const hdf5::Dataset& dataset, const std::string& unit) {
  if (!unit.empty()) dataset.set_text("unit", unit, hdf5::TextLength::variable);
}

}  // namespace

std::string particles_path(const std::string& element) {
  return "/particles/trajectory" + (element.empty() ? "" : "/" + element);
}

Layout::Layout(const Topology& topology, const TrajectorySettings& settings)
    : labels_(topology),
      periodic_(settings.periodic),
      periodic_axes_(settings.periodic_axes),
      time_unit_(settings.time.name) {
  const std::string& length = settings.length.name;
  const std::string speed = length.empty() ? "" : length + " " + time_unit_ + "-1";
  series_.push_back({"position", "", "Points", labels_.atoms, length, &StoredFrame::positions});
  if (settings.velocities) {
    series_.push_back(
        {"velocity", "PointData", "velocity", labels_.atoms, speed, &StoredFrame::velocities});
  }
  if (periodic_) series_.push_back({"box/edges", "FieldData", "box", 3, length, &StoredFrame::box});
  for (std::size_t c = 0; c < settings.columns.size(); ++c) {
    const AtomColumn& column = settings.columns[c];
    series_.push_back(
        {column.name, "PointData", column.name, labels_.atoms, column.unit,
         [c](const StoredFrame& frame) -> const std::vector<float>& { return frame.columns[c]; },
         static_cast<std::uint64_t>(column.components)});
  }
}

void Layout::write_metadata(const hdf5::File& file,
                            const std::vector<frames::Segment>& segments) const {
  file.set_integer("roil_trajectory_version", 1);
  write_h5md_metadata(file);

  const std::uint64_t count = total_frames(segments);
  const hdf5::Group vtk =
      frames::create_vtkhdf_group(file, "PolyData", file.dataset(time_path).read<double>());
  frames::write_poly_cells(vtk, count, labels_.atoms, labels_.bonds, {});
  // VTKHDF wants the vectors of all frames in one list, which is a view of the H5MD values.
  for (const Series& series : series_) {
    vtk.concatenate((std::filesystem::path(series.vtk_kind) / series.vtk_name).string(),
                    frames::with_components({count * series.vectors}, series.components),
                    series.stored().sources(segments));
  }
  vtk.link("FieldData/step", step_path);
  for (const auto& [name, values] : labels_.per_atom) {
    vtk.link("PointData/" + name, particles_path(name));
  }
  for (const auto& [name, list] : labels_.name_lists) {
    vtk.link("FieldData/" + name, "/parameters/" + name);
  }
  write_vtk_steps(vtk.group("Steps"), count);
}

void Layout::write_h5md_metadata(const hdf5::File& file) const {
  const hdf5::Group h5md = file.create_group("h5md");
  h5md.set_integers("version", {1, 1});
  h5md.create_group("author").set_text("name", "unknown");
  const hdf5::Group creator = h5md.create_group("creator");
  creator.set_text("name", "Roil");
  creator.set_text("version", ROIL_VERSION);
  if (!time_unit_.empty()) {
    const hdf5::Group units = h5md.create_group("modules/units");
    units.set_integers("version", {1, 0});
    units.set_text("system", "SI", hdf5::TextLength::variable);
  }

  set_unit(file.dataset(time_path), time_unit_);
  for (const Series& series : series_) {
    set_unit(file.dataset(series.path()), series.unit);
    if (series.element == "position") continue;
    file.link(particles_path(series.element) + "/step", step_path);
    file.link(particles_path(series.element) + "/time", time_path);
  }
  const std::string box_path = particles_path("box");
  const hdf5::Group box = periodic_ ? file.group(box_path) : file.create_group(box_path);
  box.set_integer("dimension", 3);
  const auto boundary = [&](int axis) {
    return periodic_ && periodic_axes_[axis] ? "periodic" : "none";
  };
  box.set_texts("boundary", {boundary(0), boundary(1), boundary(2)});

  for (const auto& [name, values] : labels_.per_atom) file.write(particles_path(name), values);
  file.link(particles_path("species"), particles_path("type"));
  for (const auto& [name, list] : labels_.name_lists) file.write_texts("parameters/" + name, list);
  file.write("connectivity/bonds", labels_.bonds, {labels_.bonds.size() / 2, 2})
      .set_reference("particles_group", particles_path());
}

void Layout::write_vtk_steps(const hdf5::Group& steps, std::uint64_t frames) const {
  // An offset of zero in every frame shows the same labels each time.
  for (const auto& [name, values] : labels_.per_atom) {
    steps.constant("PointDataOffsets/" + name, {frames}, 0);
  }
  for (const Series& series : series_) {
    steps.write(
        series.vtk_kind.empty() ? "PointOffsets" : series.vtk_kind + "Offsets/" + series.vtk_name,
        multiples<std::int64_t>(frames, series.vectors));
  }
  steps.write("FieldDataOffsets/step", multiples<std::int64_t>(frames, 1));

  // A field's size in each frame is its number of components, then its number of tuples.
  steps.constant("FieldDataSizes/step", {frames, 2}, 1);
  if (periodic_) steps.constant("FieldDataSizes/box", {frames, 2}, 3);
  for (const auto& [name, list] : labels_.name_lists) {
    Integers sizes(2 * frames, 1);
    for (std::uint64_t frame = 0; frame < frames; ++frame) sizes[2 * frame + 1] = list.size();
    steps.write("FieldDataSizes/" + name, sizes, {frames, 2});
    steps.constant("FieldDataOffsets/" + name, {frames}, 0);
  }
}

}  // namespace roil::trajectory

#include "roil/io/output/frames/dataset.hpp"
#include "roil/io/output/frames/hdf5_store.hpp"
#include "roil/io/output/frames/vtkhdf.hpp"

namespace roil::frames {
namespace {

constexpr const char* dataset_time_path = "/time";

Series series_of(const Contents& contents, const Contents::Array& array) {
  hdf5::Shape axes = {static_cast<std::uint64_t>(contents.items())};
  if (const auto* image = std::get_if<Image>(&contents.geometry)) {
    const auto [x, y, z] = image->cells.as<std::uint64_t>();
    axes = {z, y, x};
  }
  return {"/frames/" + array.name + "/value", with_components(axes, array.components)};
}

/// Each level has its own, since a reader takes no offsets into the arrays of a single frame.
Series series_of(const Levels& nested, std::size_t level, const Contents::Array& array) {
  return {"/frames/" + array.name + "/level" + std::to_string(level) + "/value",
          with_components({static_cast<std::uint64_t>(nested.levels[level].cells())},
                          array.components)};
}

void write_image_metadata(const hdf5::Group& vtk, const Contents& contents,
                          const std::vector<Segment>& segments) {
  const auto& [cells, corner, spacing] = std::get<Image>(contents.geometry);
  vtk.set_integers("WholeExtent", {0, cells.x, 0, cells.y, 0, cells.z});
  vtk.set_reals("Origin", {corner.x, corner.y, corner.z});
  vtk.set_reals("Spacing", {spacing.x, spacing.y, spacing.z});
  vtk.set_reals("Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (const Contents::Array& array : contents.arrays) {
    const Series series = series_of(contents, array);
    if (total_frames(segments) > 1) {
      vtk.link("CellData/" + array.name, series.path);
    } else {
      // The reader finds the arrays of a single frame only if they have no axis of time.
      vtk.concatenate("CellData/" + array.name, series.frame_shape, series.sources(segments));
    }
  }
}

void write_poly_data_metadata(const hdf5::Group& vtk, const Contents& contents,
                              const std::vector<Segment>& segments) {
  const auto& poly = std::get<PolyData>(contents.geometry);
  const std::uint64_t frames = total_frames(segments), points = poly.count;
  write_poly_cells(vtk, frames, points, {}, poly.triangles);
  if (!poly.moves()) {
    vtk.write("Points", poly.points, {points, 3});
    vtk.constant("Steps/PointOffsets", {frames}, 0);
  }
  for (const auto& [name, values] : poly.labels) {
    vtk.write("PointData/" + name, values);
    vtk.constant("Steps/PointDataOffsets/" + name, {frames}, 0);
  }
  for (const Contents::Array& array : contents.arrays) {
    const bool is_position = poly.moves() && &array == &contents.arrays.front();
    vtk.concatenate(is_position ? "Points" : "PointData/" + array.name,
                    with_components({frames * points}, array.components),
                    series_of(contents, array).sources(segments));
    vtk.write(is_position ? "Steps/PointOffsets" : "Steps/PointDataOffsets/" + array.name,
              multiples<std::int64_t>(frames, points));
  }
}

void write_levels_metadata(const hdf5::Group& vtk, const Contents& contents,
                           const std::vector<Segment>& segments) {
  const auto& nested = std::get<Levels>(contents.geometry);
  const auto& [corner, levels] = nested;
  const std::uint64_t frames = total_frames(segments);
  vtk.set_integers("Version", {2, 3});
  vtk.set_reals("Origin", {corner.x, corner.y, corner.z});
  for (std::size_t index = 0; index < levels.size(); ++index) {
    const auto& [spacing, boxes] = levels[index];
    const std::uint64_t cells = levels[index].cells();
    const std::string name = "Level" + std::to_string(index);
    const hdf5::Group level = vtk.create_group(name), steps = vtk.create_group("Steps/" + name);
    level.set_reals("Spacing", {spacing.x, spacing.y, spacing.z});
    std::vector<std::int32_t> extents;
    for (const Levels::Box& box : boxes) {
      for (int axis = 0; axis < 3; ++axis)
        extents.insert(extents.end(), {box.first[axis], box.first[axis] + box.cells[axis] - 1});
    }
    level.write("AMRBox", extents, {boxes.size(), 6});
    steps.constant("NumberOfAMRBoxes", {frames}, std::ssize(boxes));
    steps.constant("AMRBoxOffsets", {frames}, 0);
    for (const Contents::Array& array : contents.arrays) {
      level.concatenate("CellData/" + array.name,
                        with_components({frames * cells}, array.components),
                        series_of(nested, index, array).sources(segments));
      steps.write("CellDataOffsets/" + array.name, multiples<std::int64_t>(frames, cells));
    }
  }
}

Hdf5Layout layout_of(const Contents& contents) {
  Hdf5Layout layout{"/step", dataset_time_path};
  const auto* nested = std::get_if<Levels>(&contents.geometry);
  for (std::size_t level = 0; level < (nested ? nested->levels.size() : 1); ++level) {
    for (const Contents::Array& array : contents.arrays)
      layout.series.push_back(nested ? series_of(*nested, level, array)
                                     : series_of(contents, array));
  }
  layout.write_metadata = [&contents](const hdf5::File& file,
                                      const std::vector<Segment>& segments) {
    file.set_integer("roil_dataset_version", 1);
    const std::vector<double> times = file.dataset(dataset_time_path).read<double>();
    if (std::holds_alternative<Image>(contents.geometry)) {
      write_image_metadata(create_vtkhdf_group(file, "ImageData", times), contents, segments);
    } else if (std::holds_alternative<Levels>(contents.geometry)) {
      write_levels_metadata(create_vtkhdf_group(file, "OverlappingAMR", times), contents, segments);
    } else {
      write_poly_data_metadata(create_vtkhdf_group(file, "PolyData", times), contents, segments);
    }
  };
  return layout;
}

class Hdf5Dataset final : public DatasetWriter {
 public:
  Hdf5Dataset(const std::filesystem::path& stem, const Contents& contents, std::int64_t kept_frames)
      : contents_(contents), store_(stem, {hdf5_ending}, layout_of(contents), kept_frames) {}

  void write(std::int64_t first, const Values& values) override {
    std::size_t level = 0;
    if (const auto* nested = std::get_if<Levels>(&contents_.geometry)) {
      for (; first >= nested->levels[level].cells(); ++level)
        first -= nested->levels[level].cells();
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      store_.write(level * values.size() + i, first * contents_.arrays[i].components, values[i]);
    }
  }

  void commit(std::int64_t step, double time) override { store_.commit(step, time); }
  void sync() override { store_.sync(); }
  void finish() override { store_.finish(); }

 private:
  const Contents& contents_;
  Hdf5Store store_;
};

}  // namespace

std::unique_ptr<DatasetWriter> open_hdf5_dataset(const std::filesystem::path& stem,
                                                 const Contents& contents,
                                                 std::int64_t kept_frames) {
  return std::make_unique<Hdf5Dataset>(stem, contents, kept_frames);
}

}  // namespace roil::frames

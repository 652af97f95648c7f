#include "roil/io/output/frames/dataset.hpp"

#include "roil/io/output/frames/store.hpp"
#include "roil/model/errors.hpp"

namespace roil::frames {

std::int64_t Levels::Level::cells() const {
  std::int64_t count = 0;
  for (const Box& box : boxes) count += std::int64_t{box.cells.x} * box.cells.y * box.cells.z;
  return count;
}

std::int64_t Contents::items() const {
  if (const auto* nested = std::get_if<Levels>(&geometry)) {
    std::int64_t count = 0;
    for (const Levels::Level& level : nested->levels) count += level.cells();
    return count;
  }
  if (const auto* poly = std::get_if<PolyData>(&geometry)) return poly->count;
  const Vec3<int> cells = std::get<Image>(geometry).cells;
  return std::int64_t{cells.x} * cells.y * cells.z;
}

std::int64_t Contents::frame_bytes() const {
  std::int64_t bytes = 0;
  for (const Array& array : arrays) bytes += 4 * items() * array.components;
  const auto* poly = std::get_if<PolyData>(&geometry);
  if (!poly || format == Format::hdf5) return bytes;
  // Each XML file repeats the geometry, in which a cell's points and its end take 8 bytes each.
  const std::int64_t cells = poly->triangles.empty() ? 2 * items() : poly->triangles.size() / 3 * 4;
  return bytes + 4 * (std::ssize(poly->points) + items() * std::ssize(poly->labels)) + 8 * cells;
}

std::unique_ptr<DatasetWriter> open_dataset(const std::filesystem::path& stem,
                                            const Contents& contents, std::int64_t kept_frames) {
  require_format(contents.format);
#if ROIL_HAS_VTK
  if (contents.format == Format::vtk_xml) return open_xml_dataset(stem, contents, kept_frames);
#endif
  return open_hdf5_dataset(stem, contents, kept_frames);
}

void require_format(Format format) {
  if (format == Format::hdf5 || ROIL_HAS_VTK) return;
  throw InputError("this build has no VTK library; configure Roil with -DROIL_VTK=ON");
}

std::vector<std::string> dataset_files(const std::string& stem, const Contents& contents) {
  if (contents.format == Format::hdf5) return hdf5_files(stem);
  return xml_files(stem, std::holds_alternative<Image>(contents.geometry) ? ".vti" : ".vtp");
}

}  // namespace roil::frames

#pragma once

// Values on a grid, on a surface or on particles over time, for ParaView.

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "roil/model/vec3.hpp"

namespace roil::frames {

enum class Format { hdf5, vtk_xml };

/// Values belong to its cells, and x varies fastest.
struct Image {
  Vec3<int> cells;
  Vec3d corner, spacing;
};

/// Values belong to its points.
struct PolyData {
  std::int64_t count;
  /// Empty where the points move. The first array then holds their positions.
  std::vector<float> points;
  /// Three points for each. With none, the points are particles.
  std::vector<std::int32_t> triangles;
  /// Numbers of each point that never change.
  std::map<std::string, std::vector<std::int32_t>> labels;

  bool moves() const { return points.empty(); }
};

struct Contents {
  struct Array {
    std::string name;
    int components;
  };

  Format format;
  std::variant<Image, PolyData> geometry;
  std::vector<Array> arrays;

  /// The number of cells or points.
  std::int64_t items() const;
  /// About how much each frame adds to the disk.
  std::int64_t frame_bytes() const;
};

/// For each array, all components of one item, then of the next, and so on.
using Values = std::vector<std::vector<float>>;

/// Calls may come from any thread, one at a time, and throw OutputError. `sync` and `finish` are
/// those of a Store.
class DatasetWriter {
 public:
  virtual ~DatasetWriter() = default;

  /// Sets the coming frame's values for some items, from number `first` on.
  virtual void write(std::int64_t first, const Values& values) = 0;
  /// Adds that frame, once it has all its values. Times must rise.
  virtual void commit(std::int64_t step, double time) = 0;

  virtual void sync() = 0;
  virtual void finish() = 0;
};

/// Opens the files at `stem`, such as "out/fields", to go on after their first `kept_frames`.
/// `contents` outlives the writer. Throws InputError where the format is not in this build, or the
/// files have fewer frames or frames of another shape.
std::unique_ptr<DatasetWriter> open_dataset(const std::filesystem::path& stem,
                                            const Contents& contents, std::int64_t kept_frames);

/// Throws InputError unless this build can write `format`.
void require_format(Format format);

/// The paths of a dataset's files, with `#` for the number of a part or a frame.
std::vector<std::string> dataset_files(const std::string& stem, const Contents& contents);

/// As `open_dataset`, for one format. The second is defined only in builds with VTK.
using DatasetOpener = std::unique_ptr<DatasetWriter>(const std::filesystem::path& stem,
                                                     const Contents& contents,
                                                     std::int64_t kept_frames);
DatasetOpener open_hdf5_dataset, open_xml_dataset;

}  // namespace roil::frames

#pragma once

// Writes time series of values on a grid, on a surface or on particles, for ParaView.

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

/// A uniform grid, like VTK's ImageData. Values belong to cells, and x varies fastest.
struct Image {
  Vec3<int> cells;
  Vec3d corner, spacing;
};

/// Nested uniform grids, like VTK's OverlappingAMR. Values belong to cells, and come box by box.
/// Only the format `hdf5` has them.
struct Levels {
  struct Box {
    /// In cells of its level, from `corner`.
    Vec3<int> first, cells;
  };
  struct Level {
    Vec3d spacing;
    std::vector<Box> boxes;

    std::int64_t cells() const;
  };

  Vec3d corner;
  /// The coarsest first.
  std::vector<Level> levels;
};

/// Particles or a triangle mesh, like VTK's PolyData. Values belong to points.
struct PolyData {
  std::int64_t count;  ///< The number of points.
  /// The x, y and z of each point. If the points move, this is empty, and the first array holds
  /// their positions.
  std::vector<float> points;
  /// Three point indices per triangle. Without triangles, the points are particles.
  std::vector<std::int32_t> triangles;
  /// Named integers per point that are the same in all frames.
  std::map<std::string, std::vector<std::int32_t>> labels;

  bool moves() const { return points.empty(); }
};

/// What every frame of a dataset holds.
struct Contents {
  struct Array {
    std::string name;
    int components;
  };

  Format format;
  std::variant<Image, PolyData, Levels> geometry;
  std::vector<Array> arrays;

  /// The number of cells or points.
  std::int64_t items() const;
  /// An estimate of the disk space that each frame takes.
  std::int64_t frame_bytes() const;
};

/// For each array, all components of one item, then of the next, and so on.
using Values = std::vector<std::vector<float>>;

/// Calls may come from any thread, one at a time, and throw OutputError. `sync` and `finish` work
/// as in Store.
class DatasetWriter {
 public:
  virtual ~DatasetWriter() = default;

  /// Writes the next frame's values for consecutive items, starting at item `first`. Of `Levels`,
  /// they are all of one level.
  virtual void write(std::int64_t first, const Values& values) = 0;
  /// Completes the next frame, once all its values are written. Times must increase.
  virtual void commit(std::int64_t step, double time) = 0;

  virtual void sync() = 0;
  virtual void finish() = 0;
};

/// Opens the files at `stem`, such as "out/fields", to continue after their first `kept_frames`.
/// `contents` must outlive the writer. Throws InputError if this build lacks the format, or if the
/// files have fewer frames or frames of another shape.
std::unique_ptr<DatasetWriter> open_dataset(const std::filesystem::path& stem,
                                            const Contents& contents, std::int64_t kept_frames);

/// Throws InputError unless this build can write `format`.
void require_format(Format format);

/// The paths of a dataset's files, with `#` for the number of a part or a frame.
std::vector<std::string> dataset_files(const std::string& stem, const Contents& contents);

/// `open_dataset` for one format. `open_xml_dataset` is defined only in builds with VTK.
using DatasetOpener = std::unique_ptr<DatasetWriter>(const std::filesystem::path& stem,
                                                     const Contents& contents,
                                                     std::int64_t kept_frames);
DatasetOpener open_hdf5_dataset, open_xml_dataset;

}  // namespace roil::frames

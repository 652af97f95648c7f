#pragma once

// Frames in HDF5. While a run lasts they are in part files, joined by an index of virtual datasets.
// A finished run merges them into one file.

#include <functional>
#include <optional>

#include "roil/io/output/frames/store.hpp"
#include "roil/io/output/hdf5/file.hpp"

namespace roil::frames {

/// The first `frames` frames of one file, as a piece of the whole series.
struct Segment {
  std::string file;  ///< A path as in hdf5::Source.
  std::uint64_t frames;
};

std::uint64_t total_frames(const std::vector<Segment>& segments);

/// An array of floats that each frame has.
struct Series {
  std::string path;  ///< It ends in "/value".
  hdf5::Shape frame_shape;

  /// The number of values in one frame.
  std::uint64_t size() const;
  hdf5::Shape shape(std::uint64_t frames) const;
  std::vector<hdf5::Source> sources(const std::vector<Segment>& segments) const;
};

/// The paths of the datasets. Parts, indices and finished files all use the same ones, so a
/// finished file can serve as a part.
struct Hdf5Layout {
  std::string step_path, time_path;
  std::vector<Series> series;
  /// Adds the group "VTKHDF", and any other metadata for readers, to a file that has those
  /// datasets.
  std::function<void(const hdf5::File&, const std::vector<Segment>&)> write_metadata;
};

class Hdf5Store : public Store {
 public:
  /// Opens the output at `stem`, whether new, interrupted or finished, to continue after its first
  /// `kept_frames`. The file gets one name for each of `endings`. Throws InputError if there are
  /// fewer frames, or frames of another shape.
  Hdf5Store(const std::filesystem::path& stem, const std::vector<std::string>& endings,
            Hdf5Layout layout, std::uint64_t kept_frames);

  /// Writes part of one series of the next frame, starting at the flat index `first`.
  void write(std::size_t series, std::uint64_t first, std::span<const float> values);
  /// Completes the next frame, once all its values are written.
  void commit(std::int64_t step, double time);

  void finish() override;

 private:
  /// A file with room for a fixed number of frames. Adding a frame overwrites bytes in place and
  /// changes nothing of the file's structure, so a kill at any instant spares the earlier frames.
  struct Part {
    Part(const std::filesystem::path& path, const Hdf5Layout& layout);

    std::filesystem::path path;
    hdf5::File file;
    hdf5::Dataset steps, times;
    std::vector<hdf5::Dataset> series;
    std::uint64_t capacity;
  };

  std::string part_name(std::uint64_t first_frame) const;
  std::filesystem::path part_path(std::uint64_t first_frame) const;
  void load_kept_frames(const std::filesystem::path& path, std::uint64_t most);
  void load_kept_parts(std::uint64_t kept_frames);
  void drop_later_frames() override;
  void discard_parts(const std::filesystem::path& finished) const;
  void remove_parts() const;
  void remove_unused_parts() const;
  void start_part();
  void sync_stored() override;
  void write_index() override;
  void merge_parts(const hdf5::File& file) const;
  void replace_public_files(const std::function<void(const hdf5::File&)>& fill) const;

  std::filesystem::path folder_, parts_folder_;
  /// The paths that readers open: hard links to one file, or else copies of it.
  std::vector<std::filesystem::path> public_paths_;
  /// The finished file that was found when the store was opened, if any.
  std::optional<std::filesystem::path> finished_;
  Hdf5Layout layout_;
  std::vector<std::int64_t> steps_;
  std::vector<Segment> segments_;
  std::optional<Part> part_;  ///< The last of `segments_`, if frames may be added to it.
};

}  // namespace roil::frames

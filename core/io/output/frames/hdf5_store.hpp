#pragma once

#include <functional>
#include <optional>

#include "roil/io/output/frames/store.hpp"
#include "roil/io/output/hdf5/file.hpp"

namespace roil::frames {

/// The first frames of a file, as one stretch of all.
struct Stretch {
  std::string file;  ///< As in hdf5::Source.
  std::uint64_t frames;
};

std::uint64_t total_frames(const std::vector<Stretch>& stretches);

/// An array of floats that each frame has.
struct Series {
  std::string path;  ///< It ends in "/value".
  hdf5::Shape frame_shape;

  std::uint64_t size() const;
  hdf5::Shape shape(std::uint64_t frames) const;
  std::vector<hdf5::Source> sources(const std::vector<Stretch>& stretches) const;
};

/// Parts, indices and finished files all hold their frames at these paths, so a finished file can
/// serve as a part.
struct Hdf5Layout {
  std::string step_path, time_path;
  std::vector<Series> series;
  /// Adds the group "VTKHDF", and whatever else readers want, to a file that has those paths.
  std::function<void(const hdf5::File&, const std::vector<Stretch>&)> describe;
};

class Hdf5Store : public Store {
 public:
  /// Opens the frames at `stem`, whether new, stopped or finished, to go on after the first
  /// `kept_frames`. The file has a name for each of `endings`. Throws InputError where there are
  /// fewer frames, or frames of another shape.
  Hdf5Store(const std::filesystem::path& stem, const std::vector<std::string>& endings,
            Hdf5Layout layout, std::uint64_t kept_frames);

  /// Sets some of a series' values in the coming frame, from value number `first` on.
  void write(std::size_t series, std::uint64_t first, std::span<const float> values);
  /// Adds that frame, once it has all its values.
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
  void recall(const std::filesystem::path& path, std::uint64_t most);
  void recall_parts(std::uint64_t kept_frames);
  void drop_later_frames() override;
  void discard_parts(const std::filesystem::path& finished) const;
  void remove_parts() const;
  void remove_unused_parts() const;
  void start_part();
  void sync_stored() override;
  void write_index() override;
  void gather(const hdf5::File& file) const;
  void replace_names(const std::function<void(const hdf5::File&)>& fill) const;

  std::filesystem::path folder_, parts_folder_;
  std::vector<std::filesystem::path> names_;  ///< Hard links to one file, or else copies of it.
  std::optional<std::filesystem::path> finished_;  ///< The name that held a finished file at first.
  Hdf5Layout layout_;
  std::vector<std::int64_t> steps_;
  std::vector<Stretch> stretches_;
  std::optional<Part> part_;  ///< The last of `stretches_`, if frames may be added to it.
};

}  // namespace roil::frames

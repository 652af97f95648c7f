#pragma once

// The base of the HDF5 and VTK XML outputs: series of frames that survive a kill, and that readers
// can open while a run writes them.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace roil::frames {

/// The extensions that a store adds to its stem, such as "out/fields": one for the file that
/// readers open, and one for the folder that holds the frames.
inline constexpr const char* hdf5_ending = ".vtkhdf";
inline constexpr const char* hdf5_folder_ending = ".parts";
inline constexpr const char* xml_ending = ".pvd";
inline constexpr const char* xml_folder_ending = ".frames";

inline std::filesystem::path with_ending(std::filesystem::path stem, const std::string& ending) {
  return stem += ending;
}

/// The paths of a store's files, with `#` for the number of a part or a frame.
inline std::vector<std::string> hdf5_files(const std::string& stem) {
  return {stem + hdf5_ending, stem + hdf5_folder_ending + "/#.h5"};
}
inline std::vector<std::string> xml_files(const std::string& stem, const std::string& ending) {
  return {stem + xml_ending, stem + xml_folder_ending + "/#" + ending};
}

/// Writes frames to files that readers don't open directly, and every few seconds atomically
/// replaces an index that refers to them. Constructing a store changes nothing on the disk. Calls
/// throw OutputError if a file can't be written.
class Store {
 public:
  Store() = default;
  Store(Store&&) noexcept = default;
  virtual ~Store() = default;

  /// The number of frames, including those kept from before a resume.
  std::int64_t frames() const { return std::ssize(times_); }

  /// Puts every frame so far on the disk and shows it to readers.
  void sync();
  /// Syncs, and leaves the files in their final form. It is the last call.
  virtual void finish() { sync(); }

 protected:
  /// Call this before any change on the disk. The first call drops the frames that come after the
  /// kept ones.
  void begin_writing();
  /// Counts a frame that has been stored, and updates the index if that is due.
  void add(double time);

  virtual void drop_later_frames() = 0;
  virtual void sync_stored() = 0;
  virtual void write_index() = 0;

  std::vector<double> times_;  ///< The time of each frame.

 private:
  void publish();

  bool has_begun_ = false, unpublished_ = false;
  std::chrono::steady_clock::time_point next_index_;
};

// These throw InputError, for a resumed run whose output at `path` is not what its checkpoint
// expects.
[[noreturn]] void refuse_resume(const std::filesystem::path& path, const std::string& reason);
[[noreturn]] void refuse_other_shape(const std::filesystem::path& path);
[[noreturn]] void refuse_too_few(const std::filesystem::path& path, std::int64_t found,
                                 std::int64_t kept);

}  // namespace roil::frames

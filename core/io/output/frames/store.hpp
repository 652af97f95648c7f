#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

/// Files of frames over time, which survive a kill and open while they are written.
namespace roil::frames {

/// What a store adds to its stem, such as "out/fields": for the file that readers open, and for the
/// folder that holds the frames.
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

/// Puts frames where no reader looks, and from time to time replaces an index of them, which is
/// what readers open. Making one changes nothing on the disk. Calls throw OutputError where a file
/// can't be written.
class Store {
 public:
  Store() = default;
  Store(Store&&) noexcept = default;
  virtual ~Store() = default;

  /// Frames kept plus frames added.
  std::int64_t frames() const { return std::ssize(times_); }

  /// Puts every frame so far on the disk and shows it to readers.
  void sync();
  /// Syncs, and leaves the files in their final form. It is the last call.
  virtual void finish() { sync(); }

 protected:
  /// Comes before any change. The first call drops the frames after those that are kept.
  void begin_writing();
  /// Counts a frame that has been stored.
  void add(double time);

  virtual void drop_later_frames() = 0;
  virtual void sync_stored() = 0;
  virtual void write_index() = 0;

  std::vector<double> times_;  ///< Of every frame.

 private:
  void publish();

  bool has_begun_ = false, unpublished_ = false;
  std::chrono::steady_clock::time_point next_index_;
};

// InputErrors for a resume that finds something else at `path` than its checkpoint counts on.
[[noreturn]] void refuse_resume(const std::filesystem::path& path, const std::string& reason);
[[noreturn]] void refuse_other_shape(const std::filesystem::path& path);
[[noreturn]] void refuse_too_few(const std::filesystem::path& path, std::int64_t found,
                                 std::int64_t kept);

}  // namespace roil::frames

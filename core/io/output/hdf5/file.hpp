#pragma once

// A C++ wrapper for the parts of HDF5 that Roil uses. A name may be a path, whose missing groups
// are created. A row is one slice of a dataset along its first axis. `T` is int32_t, int64_t, float
// or double.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace roil::hdf5 {

/// Any failure of the HDF5 library. The message has the cause, and the caller adds the file's name.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Shape = std::vector<std::uint64_t>;

enum class Kind { integer, real, text };

/// H5MD prescribes texts of fixed length for some attributes and of variable length for others.
enum class TextLength { fixed, variable };

/// Owns an hid_t.
class Handle {
 public:
  explicit Handle(std::int64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator std::int64_t() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

/// A group or a dataset: anything that has attributes.
class Object {
 public:
  explicit Object(Handle handle) : handle_(std::move(handle)) {}

  /// The setters write attributes. An existing attribute is overwritten in place, which changes
  /// nothing else in the file.
  void set_integer(const std::string& name, std::int64_t value) const;
  void set_integers(const std::string& name, const std::vector<std::int64_t>& values) const;
  void set_reals(const std::string& name, const std::vector<double>& values) const;
  void set_text(const std::string& name, const std::string& value,
                TextLength length = TextLength::fixed) const;
  void set_texts(const std::string& name, const std::vector<std::string>& values) const;
  /// Writes an object reference to the absolute path `target`.
  void set_reference(const std::string& name, const std::string& target) const;

  /// Reads an integer attribute, if it exists.
  std::optional<std::int64_t> integer(const std::string& name) const;
  /// Likewise for a text of variable length.
  std::optional<std::string> text(const std::string& name) const;

 protected:
  Handle handle_;
};

class Dataset : public Object {
 public:
  using Object::Object;

  Shape shape() const;
  Kind kind() const;

  /// `first` and `count` are flat indices, in row-major order over all axes.
  template <class T>
  void write_values(std::uint64_t first, std::span<const T> values) const;
  template <class T>
  std::vector<T> read_values(std::uint64_t first, std::uint64_t count) const;

  template <class T>
  std::vector<T> read_rows(std::uint64_t first, std::uint64_t count) const;
  template <class T>
  std::vector<T> read() const {
    return read_rows<T>(0, shape().at(0));
  }

  /// Reads a dataset that `Group::write_text` made.
  std::string read_text() const;
};

/// The first rows of a dataset, as one source of a virtual dataset.
struct Source {
  std::string file;  ///< Relative to the folder of the file that refers to it; "." is that file.
  std::string dataset;
  Shape shape;  ///< The shape of the mapped rows. The dataset may have more.
};

class Group : public Object {
 public:
  using Object::Object;

  Group create_group(const std::string& name) const;
  /// Makes `name` a hard link to the object at `target`.
  void link(const std::string& name, const std::string& target) const;

  template <class T>
  Dataset write(const std::string& name, const std::vector<T>& values, const Shape& shape) const;
  template <class T>
  Dataset write(const std::string& name, const std::vector<T>& values) const {
    return write(name, values, {values.size()});
  }
  Dataset write_text(const std::string& name, const std::string& value) const;
  Dataset write_texts(const std::string& name, const std::vector<std::string>& values) const;

  /// Creates a dataset whose space is allocated at once, so that writing rows changes none of the
  /// file's metadata. On a file system with sparse files, it takes no disk space until it is
  /// written.
  template <class T>
  Dataset reserve(const std::string& name, const Shape& shape) const;

  /// Creates a dataset that reads as `value` everywhere, and takes no space.
  Dataset constant(const std::string& name, const Shape& shape, std::int64_t value) const;

  /// Creates a virtual dataset of floats that joins `sources` and has `shape`. A missing source
  /// reads as NaN. Each source must fill a whole number of rows.
  Dataset concatenate(const std::string& name, const Shape& shape,
                      const std::vector<Source>& sources) const;

  bool contains(const std::string& name) const;
  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;
  /// The paths of all datasets below this group.
  std::vector<std::string> dataset_names() const;
};

/// Files are never locked, so that viewers and a running simulation don't shut each other out. All
/// that is written opens with HDF5 1.10.
class File : public Group {
 public:
  enum class Format {
    plain,       ///< The file still opens after its writer was killed.
    checksummed  ///< Its metadata has checksums, but it opens only if it was closed.
  };
  enum class Access { read, update };

  static File create(const std::filesystem::path& path, Format format = Format::plain);
  static File open(const std::filesystem::path& path, Access access = Access::read);

  /// Hands all changes to the operating system.
  void flush() const;
  /// Unlike the destructor, reports a failure. No object of the file may still be open.
  void close();

 private:
  using Group::Group;
};

/// Whether the library was built for several threads to use it at once.
bool is_thread_safe();

}  // namespace roil::hdf5

#include "roil/io/output/hdf5/file.hpp"

#include <algorithm>
#include <cassert>
#include <limits>

#include "roil/io/output/hdf5/library.hpp"

namespace roil::hdf5 {
namespace {

/// Makes HDF5 create the missing groups of a path.
Handle link_properties() {
  Handle properties = acquire(H5Pcreate, H5P_LINK_CREATE);
  call(H5Pset_create_intermediate_group, properties, 1U);
  return properties;
}

Handle dataset_properties() { return acquire(H5Pcreate, H5P_DATASET_CREATE); }

Handle create_dataset(hid_t group, const std::string& name, hid_t type, const Shape& shape,
                      hid_t properties = H5P_DEFAULT) {
  return acquire(H5Dcreate2, group, name.c_str(), type, make_space(shape), link_properties(),
                 properties, H5P_DEFAULT);
}

Dataset write_whole(hid_t group, const std::string& name, hid_t type, const Shape& shape,
                    const void* data) {
  Handle dataset = create_dataset(group, name, type, shape);
  if (data) call(H5Dwrite, dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
  return Dataset{std::move(dataset)};
}

void collect_datasets(hid_t group, const std::string& prefix, std::vector<std::string>& names) {
  H5G_info_t info;
  call(H5Gget_info, group, &info);
  for (hsize_t index = 0; index < info.nlinks; ++index) {
    const auto get_name = [&](char* buffer, std::size_t size) {
      return call(H5Lget_name_by_idx, group, ".", H5_INDEX_NAME, H5_ITER_INC, index, buffer, size,
                  H5P_DEFAULT);
    };
    std::string name(get_name(nullptr, 0), '\0');
    get_name(name.data(), name.size() + 1);
    const Handle child = acquire(H5Oopen, group, name.c_str(), H5P_DEFAULT);
    const H5I_type_t type = H5Iget_type(child);
    if (type == H5I_GROUP) collect_datasets(child, prefix + name + "/", names);
    if (type == H5I_DATASET) names.push_back(prefix + name);
  }
}

/// Splits the `count` values from the flat index `first` into a few rectangular hyperslabs. Calls
/// `work(memory space, file space, values done)` for each.
template <class Work>
void for_each_hyperslab(const Shape& shape, std::uint64_t first, std::uint64_t count,
                        const Work& work) {
  const std::uint64_t row = row_size(shape);
  if (first + count > row * shape[0]) throw Error("a dataset is too short");
  for (std::uint64_t done = 0; done < count;) {
    std::vector<hsize_t> start(shape.size()), sizes(shape.begin(), shape.end());
    std::uint64_t rest = first + done, slice = row;
    std::size_t axis = 0;
    for (;; slice /= shape[++axis]) {
      start[axis] = rest / slice;
      rest %= slice;
      if (rest == 0 && slice <= count - done) break;
      sizes[axis] = 1;
    }
    sizes[axis] = std::min<hsize_t>(shape[axis] - start[axis], (count - done) / slice);
    const Handle hyperslab = make_space(shape);
    call(H5Sselect_hyperslab, hyperslab, H5S_SELECT_SET, start.data(), nullptr, sizes.data(),
         nullptr);
    work(make_space({sizes.begin(), sizes.end()}), hyperslab, done);
    done += sizes[axis] * slice;
  }
}

Handle access_properties(File::Format format) {
  Handle properties = acquire(H5Pcreate, H5P_FILE_ACCESS);
  call(H5Pset_file_locking, properties, false, true);
  call(H5Pset_libver_bounds, properties,
       format == File::Format::plain ? H5F_LIBVER_EARLIEST : H5F_LIBVER_V110, H5F_LIBVER_V110);
  // Without this buffer a failed write is reported by the call that made it, not by a destructor.
  call(H5Pset_sieve_buf_size, properties, std::size_t{0});
  return properties;
}

}  // namespace

Shape Dataset::shape() const {
  const Handle space = acquire(H5Dget_space, handle_);
  std::vector<hsize_t> sizes(call(H5Sget_simple_extent_ndims, space));
  call(H5Sget_simple_extent_dims, space, sizes.data(), nullptr);
  return {sizes.begin(), sizes.end()};
}

Kind Dataset::kind() const {
  switch (call(H5Tget_class, acquire(H5Dget_type, handle_))) {
    case H5T_INTEGER:
      return Kind::integer;
    case H5T_FLOAT:
      return Kind::real;
    case H5T_STRING:
      return Kind::text;
    default:
      throw Error("a dataset holds neither numbers nor text");
  }
}

template <class T>
void Dataset::write_values(std::uint64_t first, std::span<const T> values) const {
  for_each_hyperslab(shape(), first, values.size(),
                     [&](hid_t memory, hid_t hyperslab, std::uint64_t done) {
                       call(H5Dwrite, handle_, native_type<T>(), memory, hyperslab, H5P_DEFAULT,
                            values.data() + done);
                     });
}

template <class T>
std::vector<T> Dataset::read_values(std::uint64_t first, std::uint64_t count) const {
  std::vector<T> values(count);
  for_each_hyperslab(shape(), first, count, [&](hid_t memory, hid_t hyperslab, std::uint64_t done) {
    call(H5Dread, handle_, native_type<T>(), memory, hyperslab, H5P_DEFAULT, values.data() + done);
  });
  return values;
}

template <class T>
std::vector<T> Dataset::read_rows(std::uint64_t first, std::uint64_t count) const {
  const std::uint64_t row = row_size(shape());
  return read_values<T>(first * row, count * row);
}

std::string Dataset::read_text() const {
  const Handle type = acquire(H5Dget_type, handle_);
  if (!shape().empty() || call(H5Tis_variable_str, type)) throw Error("a dataset is not one text");
  std::string text(H5Tget_size(type), '\0');
  call(H5Dread, handle_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data());
  text.pop_back();
  return text;
}

Group Group::create_group(const std::string& name) const {
  return Group{
      acquire(H5Gcreate2, handle_, name.c_str(), link_properties(), H5P_DEFAULT, H5P_DEFAULT)};
}

void Group::link(const std::string& name, const std::string& target) const {
  call(H5Lcreate_hard, handle_, target.c_str(), handle_, name.c_str(), link_properties(),
       H5P_DEFAULT);
}

template <class T>
Dataset Group::write(const std::string& name, const std::vector<T>& values,
                     const Shape& shape) const {
  assert(values.size() == shape.at(0) * row_size(shape));
  return write_whole(handle_, name, native_type<T>(), shape, values.data());
}

Dataset Group::write_text(const std::string& name, const std::string& value) const {
  return write_whole(handle_, name, text_type(value.size() + 1), {}, value.c_str());
}

Dataset Group::write_texts(const std::string& name, const std::vector<std::string>& values) const {
  std::vector<const char*> texts;
  texts.reserve(values.size());
  for (const std::string& value : values) texts.push_back(value.c_str());
  return write_whole(handle_, name, text_type(H5T_VARIABLE), {texts.size()}, texts.data());
}

template <class T>
Dataset Group::reserve(const std::string& name, const Shape& shape) const {
  const Handle properties = dataset_properties();
  call(H5Pset_alloc_time, properties, H5D_ALLOC_TIME_EARLY);
  call(H5Pset_fill_time, properties, H5D_FILL_TIME_NEVER);
  return Dataset{create_dataset(handle_, name, native_type<T>(), shape, properties)};
}

Dataset Group::constant(const std::string& name, const Shape& shape, std::int64_t value) const {
  const Handle properties = dataset_properties();
  call(H5Pset_fill_value, properties, H5T_NATIVE_INT64, &value);
  return Dataset{create_dataset(handle_, name, H5T_NATIVE_INT64, shape, properties)};
}

Dataset Group::concatenate(const std::string& name, const Shape& shape,
                           const std::vector<Source>& sources) const {
  const Handle properties = dataset_properties();
  const float missing = std::numeric_limits<float>::quiet_NaN();
  call(H5Pset_fill_value, properties, H5T_NATIVE_FLOAT, &missing);
  std::uint64_t first = 0;
  for (const Source& source : sources) {
    const std::uint64_t rows = source.shape[0] * row_size(source.shape) / row_size(shape);
    call(H5Pset_virtual, properties, select_rows(shape, first, rows), source.file.c_str(),
         source.dataset.c_str(), select_rows(source.shape, 0, source.shape[0]));
    first += rows;
  }
  assert(first == shape[0]);
  return Dataset{create_dataset(handle_, name, H5T_NATIVE_FLOAT, shape, properties)};
}

bool Group::contains(const std::string& name) const {
  // The library fails, where one would expect "no", if a group on the way is missing.
  const std::size_t slash = name.rfind('/');
  if (slash != std::string::npos && slash > 0 && !contains(name.substr(0, slash))) return false;
  return call(H5Lexists, handle_, name.c_str(), H5P_DEFAULT) > 0;
}

Group Group::group(const std::string& name) const {
  return Group{acquire(H5Gopen2, handle_, name.c_str(), H5P_DEFAULT)};
}

Dataset Group::dataset(const std::string& name) const {
  return Dataset{acquire(H5Dopen2, handle_, name.c_str(), H5P_DEFAULT)};
}

std::vector<std::string> Group::dataset_names() const {
  std::vector<std::string> names;
  collect_datasets(handle_, "", names);
  return names;
}

File File::create(const std::filesystem::path& path, Format format) {
  return File{
      acquire(H5Fcreate, path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_properties(format))};
}

File File::open(const std::filesystem::path& path, Access access) {
  return File{acquire(H5Fopen, path.c_str(), access == Access::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR,
                      access_properties(Format::plain))};
}

void File::flush() const { call(H5Fflush, handle_, H5F_SCOPE_LOCAL); }

void File::close() {
  flush();
  call(H5Fclose, handle_.release());
}

#define ROIL_INSTANTIATE(T)                                                                     \
  template void Dataset::write_values(std::uint64_t, std::span<const T>) const;                 \
  template std::vector<T> Dataset::read_values(std::uint64_t, std::uint64_t) const;             \
  template std::vector<T> Dataset::read_rows(std::uint64_t, std::uint64_t) const;               \
  template Dataset Group::write(const std::string&, const std::vector<T>&, const Shape&) const; \
  template Dataset Group::reserve<T>(const std::string&, const Shape&) const;
ROIL_INSTANTIATE(std::int32_t)
ROIL_INSTANTIATE(std::int64_t)
ROIL_INSTANTIATE(float)
ROIL_INSTANTIATE(double)
#undef ROIL_INSTANTIATE

}  // namespace roil::hdf5

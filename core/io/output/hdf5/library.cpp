#include "roil/io/output/hdf5/library.hpp"

#include <functional>
#include <numeric>
#include <string_view>

namespace roil::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>, "Roil needs HDF5 1.10 or later");

// A file that failed to close, as on a full disk, crashes the library's clean-up at exit. This
// must precede the first use of the library, which may be netCDF's.
[[maybe_unused]] const herr_t no_clean_up = H5dont_atexit();

/// Extracts the operating system's message, such as "No space left on device", if HDF5's
/// description quotes one.
std::string_view system_message(std::string_view description) {
  constexpr std::string_view opening = "error message = '";
  const std::size_t start = description.find(opening);
  if (start == std::string_view::npos) return description;
  description.remove_prefix(start + opening.size());
  return description.substr(0, description.find('\''));
}

}  // namespace

void silence_error_printing() {
  [[maybe_unused]] thread_local herr_t once = H5Eset_auto2(H5E_DEFAULT, {}, {});
}

bool is_thread_safe() {
  hbool_t is_safe = false;
  call(H5is_library_threadsafe, &is_safe);
  return is_safe;
}

void throw_last_error() {
  std::string cause = "HDF5 failed";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc) *static_cast<std::string*>(text) = system_message(error->desc);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  H5Eclear2(H5E_DEFAULT);
  throw Error(cause);
}

Handle::~Handle() {
  if (id_ < 0) return;
  silence_error_printing();
  if (H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
}

Handle text_type(std::size_t size) {
  Handle type = acquire(H5Tcopy, H5T_C_S1);
  call(H5Tset_size, type, size);
  return type;
}

Handle make_space(const Shape& shape) {
  if (shape.empty()) return acquire(H5Screate, H5S_SCALAR);
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return acquire(H5Screate_simple, static_cast<int>(sizes.size()), sizes.data(), nullptr);
}

Handle select_rows(const Shape& shape, std::uint64_t first, std::uint64_t count) {
  std::vector<hsize_t> start(shape.size()), sizes(shape.begin(), shape.end());
  start.at(0) = first;
  sizes.at(0) = count;
  Handle space = make_space(shape);
  call(H5Sselect_hyperslab, space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr);
  return space;
}

std::uint64_t row_size(const Shape& shape) {
  if (shape.empty()) throw Error("a dataset has no rows");
  return std::accumulate(shape.begin() + 1, shape.end(), std::uint64_t{1}, std::multiplies());
}

}  // namespace roil::hdf5

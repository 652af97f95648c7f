#pragma once

// Checked calls into HDF5's C API, for this folder only. No other folder includes hdf5.h.

#include <type_traits>

#include <hdf5.h>

#include "roil/io/output/hdf5/file.hpp"

namespace roil::hdf5 {

/// Keeps the library from printing its errors on this thread.
void silence_error_printing();

/// Throws the innermost cause of the last failure on this thread.
[[noreturn]] void throw_last_error();

/// Calls a function of the library, and throws if it fails.
template <class Function, class... Arguments>
auto call(Function function, Arguments&&... arguments) {
  silence_error_printing();
  const auto result = function(std::forward<Arguments>(arguments)...);
  if (result < 0) throw_last_error();
  return result;
}

/// Calls a function of the library that returns an identifier, and takes ownership of it.
template <class Function, class... Arguments>
Handle acquire(Function function, Arguments&&... arguments) {
  return Handle(call(function, std::forward<Arguments>(arguments)...));
}

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  return sizeof(T) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
}

/// A string type. `size` includes the terminating zero, or is H5T_VARIABLE.
Handle text_type(std::size_t size);

/// A dataspace. An empty shape makes a scalar.
Handle make_space(const Shape& shape);

/// A space of `shape` with some of its rows selected.
Handle select_rows(const Shape& shape, std::uint64_t first, std::uint64_t count);

/// The number of values in one row.
std::uint64_t row_size(const Shape& shape);

}  // namespace roil::hdf5

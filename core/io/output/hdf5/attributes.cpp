#include <algorithm>

#include "roil/io/output/hdf5/library.hpp"

namespace roil::hdf5 {
namespace {

void set(hid_t object, const std::string& name, hid_t type, const Shape& shape, const void* data) {
  const Handle attribute = call(H5Aexists, object, name.c_str())
                               ? acquire(H5Aopen, object, name.c_str(), H5P_DEFAULT)
                               : acquire(H5Acreate2, object, name.c_str(), type, make_space(shape),
                                         H5P_DEFAULT, H5P_DEFAULT);
  call(H5Awrite, attribute, type, data);
}

}  // namespace

void Object::set_integer(const std::string& name, std::int64_t value) const {
  set(handle_, name, H5T_NATIVE_INT64, {}, &value);
}

void Object::set_integers(const std::string& name, const std::vector<std::int64_t>& values) const {
  set(handle_, name, H5T_NATIVE_INT64, {values.size()}, values.data());
}

void Object::set_reals(const std::string& name, const std::vector<double>& values) const {
  set(handle_, name, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
}

void Object::set_text(const std::string& name, const std::string& value, TextLength length) const {
  const char* characters = value.c_str();
  if (length == TextLength::variable) {
    set(handle_, name, text_type(H5T_VARIABLE), {}, &characters);
  } else {
    set(handle_, name, text_type(value.size() + 1), {}, characters);
  }
}

void Object::set_texts(const std::string& name, const std::vector<std::string>& values) const {
  std::size_t size = 1;
  for (const std::string& value : values) size = std::max(size, value.size() + 1);
  std::string padded;
  for (const std::string& value : values) padded.append(value).append(size - value.size(), '\0');
  set(handle_, name, text_type(size), {values.size()}, padded.data());
}

void Object::set_reference(const std::string& name, const std::string& target) const {
  hobj_ref_t reference{};
  call(H5Rcreate, &reference, handle_, target.c_str(), H5R_OBJECT, H5I_INVALID_HID);
  set(handle_, name, H5T_STD_REF_OBJ, {}, &reference);
}

std::optional<std::int64_t> Object::integer(const std::string& name) const {
  if (!call(H5Aexists, handle_, name.c_str())) return std::nullopt;
  const Handle attribute = acquire(H5Aopen, handle_, name.c_str(), H5P_DEFAULT);
  if (call(H5Sget_simple_extent_npoints, acquire(H5Aget_space, attribute)) != 1) {
    throw Error("'" + name + "' is not one number");
  }
  std::int64_t value = 0;
  call(H5Aread, attribute, H5T_NATIVE_INT64, &value);
  return value;
}

std::optional<std::string> Object::text(const std::string& name) const {
  if (!call(H5Aexists, handle_, name.c_str())) return std::nullopt;
  const Handle attribute = acquire(H5Aopen, handle_, name.c_str(), H5P_DEFAULT);
  if (call(H5Sget_simple_extent_npoints, acquire(H5Aget_space, attribute)) != 1)
    throw Error("'" + name + "' is not one text");
  char* characters = nullptr;
  call(H5Aread, attribute, text_type(H5T_VARIABLE), &characters);
  std::string value = characters ? characters : "";
  H5free_memory(characters);
  return value;
}

}  // namespace roil::hdf5

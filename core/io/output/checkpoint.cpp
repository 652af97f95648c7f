#include "roil/io/output/checkpoint.hpp"

#include <algorithm>
#include <memory>

#include <fmt/core.h>
#include <zlib.h>

#include "roil/io/output/files/durable_file.hpp"
#include "roil/io/output/files/written_files.hpp"
#include "roil/io/output/hdf5/file.hpp"

// Format 1, which every later release must read: each entry is a dataset at its own name, being a
// list of float64, a list of int64, or one text of fixed length. Its attribute `crc32` covers its
// little-endian bytes, less a text's closing zero. HDF5's own checksums cover the rest of the file.
// Its Fletcher filter would not do for the values, since it passes a block that was wiped to zero.

namespace roil {
namespace {

constexpr std::int64_t format_version = 1;
constexpr const char* version_attribute = "roil_checkpoint_version";
constexpr const char* checksum_attribute = "crc32";

/// The number of elements of a lazy array that are in memory at once.
constexpr std::size_t piece_size = 1 << 22;

/// The CRC-32 of the value's bytes, continuing from the checksum `before` of earlier pieces.
std::int64_t checksum(const Archive::Value& value, std::int64_t before = 0) {
  return std::visit(
      [&](const auto& values) -> std::int64_t {
        return crc32_z(before, reinterpret_cast<const Bytef*>(values.data()),
                       std::span(values).size_bytes());
      },
      value);
}

/// Calls `visit(first, values)` for each piece of the array, and returns the checksum of the whole.
template <class Visit>
std::int64_t for_each_piece(const Archive::LazyArray& array, Visit visit) {
  std::int64_t sum = 0;
  for (std::size_t first = 0; first < array.size; first += piece_size) {
    Archive::Value piece = array.allocate(std::min(piece_size, array.size - first));
    array.read(first * Archive::word, Archive::bytes_of(piece));
    sum = checksum(piece, sum);
    visit(first, piece);
  }
  return sum;
}

template <class T>
void write_lazy_array(const hdf5::File& file, const std::string& name,
                      const Archive::LazyArray& array) {
  const hdf5::Dataset dataset = file.reserve<T>(name, {array.size});
  const auto write = [&](std::size_t first, const Archive::Value& piece) {
    dataset.write_values<T>(first, std::get<std::vector<T>>(piece));
  };
  dataset.set_integer(checksum_attribute, for_each_piece(array, write));
}

template <class T>
Archive::LazyArray lazy_array_in(const hdf5::File& file, const std::string& name) {
  const auto dataset = std::make_shared<hdf5::Dataset>(file.dataset(name));
  return {std::is_same_v<T, double>, dataset->shape().at(0),
          [dataset](std::size_t first, std::span<std::byte> to) {
            const auto values = dataset->read_values<T>(first / sizeof(T), to.size() / sizeof(T));
            std::ranges::copy(std::as_bytes(std::span(values)), to.begin());
          }};
}

hdf5::Dataset write_value(const hdf5::File& file, const std::string& name,
                          const Archive::Value& value) {
  if (const auto* reals = std::get_if<Archive::Reals>(&value)) return file.write(name, *reals);
  if (const auto* text = std::get_if<std::string>(&value)) return file.write_text(name, *text);
  return file.write(name, std::get<Archive::Integers>(value));
}

Archive::Value read_value(const hdf5::Dataset& dataset) {
  const hdf5::Kind kind = dataset.kind();
  if (kind == hdf5::Kind::real) return dataset.read<double>();
  if (kind == hdf5::Kind::text) return dataset.read_text();
  return dataset.read<std::int64_t>();
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Archive& archive,
                      const std::filesystem::path& previous) {
  replace_file(path, [&](const std::filesystem::path& draft) {
    // Delete the oldest checkpoint first, so that the disk never holds three.
    const bool keeps_previous = !previous.empty() && exists(path);
    if (keeps_previous) remove_written(previous);
    auto file = hdf5::File::create(draft, hdf5::File::Format::checksummed);
    file.set_integer(version_attribute, format_version);
    for (const auto& [name, value] : archive.entries()) {
      write_value(file, name, value).set_integer(checksum_attribute, checksum(value));
    }
    for (const auto& [name, array] : archive.lazy_arrays()) {
      (array.holds_reals ? write_lazy_array<double> : write_lazy_array<std::int64_t>)(file, name,
                                                                                      array);
    }
    file.close();
    if (!keeps_previous) return;
    sync_to_disk(draft);
    if (WrittenFiles(path.parent_path()).origin(path.filename()) != Origin::roil) return;
    FileClaim(previous).record_replacement(path);
    rename(path, previous);
  });
}

Archive read_checkpoint(const std::filesystem::path& path, Loading loading) {
  const auto refusal = [&](const std::string& reason) {
    return LostCheckpoint(fmt::format("{}: {}", path.string(), reason));
  };
  try {
    const auto file = hdf5::File::open(path);
    const auto version = file.integer(version_attribute);
    if (!version) throw refusal("this is not a checkpoint");
    if (*version > format_version) {
      throw InputError(
          fmt::format("{}: the checkpoint has format {}, and this release reads formats up to "
                      "{}; resume with the release that wrote it, or a later one",
                      path.string(), *version, format_version));
    }
    Archive archive;
    for (const std::string& name : file.dataset_names()) {
      const hdf5::Dataset dataset = file.dataset(name);
      std::optional<std::int64_t> sum;
      if (loading == Loading::eager || dataset.kind() == hdf5::Kind::text) {
        archive.put(name, read_value(dataset));
        sum = checksum(archive.entries().at(name));
      } else {
        const bool holds_reals = dataset.kind() == hdf5::Kind::real;
        archive.put_lazy(
            name, (holds_reals ? lazy_array_in<double> : lazy_array_in<std::int64_t>)(file, name));
        if (loading == Loading::lazy_unchecked) continue;
        sum = for_each_piece(archive.lazy_arrays().at(name),
                             [](std::size_t, const Archive::Value&) {});
      }
      if (dataset.integer(checksum_attribute) != sum) {
        throw refusal(fmt::format("the checkpoint is damaged: '{}' fails its checksum", name));
      }
    }
    return archive;
  } catch (const hdf5::Error& error) {
    throw refusal(fmt::format("the checkpoint is damaged or unreadable: {}", error.what()));
  }
}

}  // namespace roil

#include "roil/mdsim/replicas/gather.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace roil::mdsim {
namespace {

/// Comes before an entry's name and contents in a message.
struct EntryHeading {
  std::size_t name_size, type, size;
};

std::vector<std::byte> pack_archive(const Archive& archive) {
  std::vector<std::byte> message;
  const auto append = [&](const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    message.insert(message.end(), bytes.begin(), bytes.end());
  };
  for (const auto& [name, value] : archive.entries()) {
    append(std::array{EntryHeading{name.size(), value.index(), archive.length(name)}});
    append(name);
    std::visit(append, value);
  }
  return message;
}

void unpack_archive(std::span<const std::byte> message, Archive& archive) {
  const auto take = [&](std::span<std::byte> to) {
    std::copy_n(message.begin(), to.size(), to.begin());
    message = message.subspan(to.size());
  };
  while (!message.empty()) {
    EntryHeading heading{};
    take(std::as_writable_bytes(std::span(&heading, 1)));
    std::string name(heading.name_size, ' ');
    take(std::as_writable_bytes(std::span(name)));
    Archive::Value value = std::array<Archive::Value, 3>{Archive::Reals(), Archive::Integers(),
                                                         std::string()}[heading.type];
    std::visit([&](auto& values) { values.resize(heading.size); }, value);
    take(Archive::bytes_of(value));
    archive.put(name, std::move(value));
  }
}

}  // namespace

void share_rows(const Communicator& ranks, std::vector<std::vector<double>>& rows) {
  if (ranks.size() == 1) return;
  std::vector<double> own;
  for (const std::vector<double>& row : rows) {
    own.push_back(static_cast<double>(row.size()));
    own.insert(own.end(), row.begin(), row.end());
  }
  const std::vector<double> all = ranks.all_gather_uneven(std::move(own));
  std::size_t row = 0;
  for (auto next = all.begin(); next != all.end(); row = (row + 1) % rows.size()) {
    const auto size = static_cast<std::ptrdiff_t>(*next++);
    if (size > 0) rows[row].assign(next, next + size);
    next += size;
  }
}

void gather_archives(const Communicator& ranks, Archive& archive) {
  if (ranks.size() == 1) return;
  std::vector<std::byte> own = ranks.is_root() ? std::vector<std::byte>() : pack_archive(archive);
  const std::vector<std::size_t> sizes = ranks.all_gather_one(own.size());
  if (!ranks.is_root()) {
    if (!own.empty()) ranks.exchange({{0, own.data(), own.size()}}, {});
    return;
  }
  for (int rank = 1; rank < ranks.size(); ++rank) {
    std::vector<std::byte> message(sizes[rank]);
    if (!message.empty()) ranks.exchange({}, {{rank, message.data(), message.size()}});
    unpack_archive(message, archive);
  }
}

Archive load_group(const Archive& archive, const std::string& prefix) {
  Archive group = archive.group(prefix);
  for (const auto& [name, array] : archive.lazy_arrays()) {
    if (!name.starts_with(prefix)) continue;
    Archive::Value value = array.allocate(array.size);
    array.read(0, Archive::bytes_of(value));
    group.put(name.substr(prefix.size()), std::move(value));
  }
  return group;
}

}  // namespace roil::mdsim

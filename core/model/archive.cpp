#include "roil/model/archive.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

namespace roil {

Archive::Value Archive::LazyArray::allocate(std::size_t count) const {
  return holds_reals ? Value(Reals(count)) : Value(Integers(count));
}

std::span<std::byte> Archive::bytes_of(Value& value) {
  return std::visit([](auto& values) { return std::as_writable_bytes(std::span(values)); }, value);
}

Archive Archive::group(const std::string& prefix) const {
  Archive found;
  for (const auto& [name, value] : entries_) {
    if (name.starts_with(prefix)) found.put(name.substr(prefix.size()), value);
  }
  return found;
}

void Archive::put_group(const std::string& prefix, const Archive& group) {
  for (const auto& [name, value] : group.entries_) put(prefix + name, value);
}

const Archive::Value* Archive::find(const std::string& name) const {
  if (entries_.contains(name)) return &entries_.at(name);
  if (!lazy_arrays_.contains(name)) return nullptr;
  if (!fetched_.contains(name)) {
    const LazyArray& array = lazy_arrays_.at(name);
    array.read(0, bytes_of(fetched_[name] = array.allocate(array.size)));
  }
  return &fetched_.at(name);
}

void Archive::put_share(const std::string& name, Value value, const Share& share) {
  if (share.runs * share.length == share.whole) return put(name, std::move(value));
  const auto held = std::make_shared<Value>(std::move(value));
  const auto read = [held, share](std::size_t first, std::span<std::byte> to) {
    std::ranges::fill(to, std::byte{});
    for (std::size_t run = 0; run < share.runs; ++run) {
      const std::size_t start = share.first + run * share.stride;
      const std::size_t begin = std::max(start, first);
      const std::size_t end = std::min(start + share.length, first + to.size());
      if (begin >= end) continue;
      std::memcpy(&to[begin - first], &bytes_of(*held)[run * share.length + begin - start],
                  end - begin);
    }
  };
  put_lazy(name, {std::holds_alternative<Reals>(*held), words_for(share.whole), read});
}

std::size_t Archive::length(const std::string& name) const {
  if (lazy_arrays_.contains(name)) return lazy_arrays_.at(name).size;
  if (!entries_.contains(name)) return 0;
  return std::visit([](const auto& values) { return values.size(); }, entries_.at(name));
}

void Archive::get_share(const std::string& name, const Share& share, void* to) const {
  const LazyArray* lazy = lazy_arrays_.contains(name) ? &lazy_arrays_.at(name) : nullptr;
  const Value* loaded = lazy ? nullptr : find(name);
  if (!lazy && !loaded) throw InputError("the checkpoint has no usable '" + name + "'");
  const auto view = [](const auto& values) { return std::as_bytes(std::span(values)); };
  std::span<const std::byte> bytes =
      loaded ? std::visit(view, *loaded) : std::span<const std::byte>();
  if ((lazy ? lazy->size : bytes.size() / word) != words_for(share.whole))
    throw InputError("the checkpoint's '" + name + "' has a wrong size");

  std::vector<std::byte> buffer;
  for (std::size_t run = 0; run < share.runs && share.length > 0; ++run) {
    std::size_t first = share.first + run * share.stride;
    if (lazy) {
      buffer.resize(words_for(first % word + share.length) * word);
      lazy->read(first - first % word, buffer);
      bytes = buffer, first %= word;
    }
    std::memcpy(static_cast<std::byte*>(to) + run * share.length, &bytes[first], share.length);
  }
}

}  // namespace roil

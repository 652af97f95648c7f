#include "roil/device/ranks/communicator.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "roil/device/ranks/transport.hpp"

namespace roil::detail {

Ranks Ranks::join(const std::string& purpose) {
  Ranks ranks;
  ranks.transport_ = Transport::open();
  if (!ranks.transport_) return ranks;
  const Transport& all = *ranks.transport_;
  ranks.own_ = all.own, ranks.count_ = all.count;
  ranks.own_on_node_ = all.own_on_node, ranks.count_on_node_ = all.count_on_node;
  const std::size_t own = std::hash<std::string>()(purpose);
  if (std::ranges::count(ranks.gather_one(own), own) == ranks.count_) return ranks;
  ranks.leave(0);
  return {};
}

int Ranks::leave(int status) const { return transport_ ? transport_->leave(status) : status; }

void Ranks::give_up(int status, const std::string& reason) const {
  transport_->give_up(status, reason);
}

void Ranks::gather_bytes(std::span<const std::byte> own, void* all) const {
  if (transport_) return transport_->gather(own, all);
  std::ranges::copy(own, static_cast<std::byte*>(all));
}

void Ranks::add(std::span<double> values) const {
  if (!transport_) return;
  const std::vector<double> all = gather_evenly<double>(values);
  std::ranges::fill(values, 0);
  for (std::size_t k = 0; k < all.size(); ++k) values[k % values.size()] += all[k];
}

double Ranks::largest(double value) const {
  for (const double other : gather_one(value)) {
    if (other > value || std::isnan(other)) value = other;
  }
  return value;
}

void Ranks::merge(std::span<std::byte> bytes) const {
  if (transport_) transport_->merge(bytes);
}

void Ranks::trade(const std::vector<Message>& sent, const std::vector<Message>& received) const {
  if (transport_) transport_->trade(sent, received);
}

bool Ranks::reaches_gpus() const { return transport_ && transport_->reaches_gpus; }

}  // namespace roil::detail

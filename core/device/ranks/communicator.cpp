#include "roil/device/ranks/communicator.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "roil/device/ranks/transport.hpp"

namespace roil {

Communicator Communicator::join(const std::string& purpose) {
  Communicator ranks;
  ranks.transport_ = Transport::open();
  if (!ranks.transport_) return ranks;
  const Transport& all = *ranks.transport_;
  ranks.rank_ = all.rank, ranks.size_ = all.size;
  ranks.rank_on_node_ = all.rank_on_node, ranks.size_on_node_ = all.size_on_node;
  const std::size_t own = std::hash<std::string>()(purpose);
  if (std::ranges::count(ranks.all_gather_one(own), own) == ranks.size_) return ranks;
  ranks.leave(0);
  return {};
}

int Communicator::leave(int status) const {
  return transport_ ? transport_->leave(status) : status;
}

void Communicator::report_failure(int status, const std::string& reason) const {
  transport_->report_failure(status, reason);
}

void Communicator::gather_bytes(std::span<const std::byte> own, void* all) const {
  if (transport_) return transport_->gather(own, all);
  std::ranges::copy(own, static_cast<std::byte*>(all));
}

void Communicator::add(std::span<double> values) const {
  if (!transport_) return;
  const std::vector<double> all = all_gather<double>(values);
  std::ranges::fill(values, 0);
  for (std::size_t k = 0; k < all.size(); ++k) values[k % values.size()] += all[k];
}

double Communicator::max(double value) const {
  for (const double other : all_gather_one(value)) {
    if (other > value || std::isnan(other)) value = other;
  }
  return value;
}

void Communicator::merge(std::span<std::byte> bytes) const {
  if (transport_) transport_->merge(bytes);
}

void Communicator::exchange(const std::vector<Message>& sent,
                            const std::vector<Message>& received) const {
  if (transport_) transport_->exchange(sent, received);
}

bool Communicator::is_gpu_aware() const { return transport_ && transport_->is_gpu_aware; }

}  // namespace roil

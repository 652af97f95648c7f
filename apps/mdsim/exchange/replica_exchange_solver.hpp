#pragma once

#include <memory>

#include "roil/mdsim/exchange/replica_exchange.hpp"

namespace roil::mdsim {

/// Steps all replicas side by side, and exchanges them. For each temperature, its log has a plain
/// run's columns, then `replica`, and for all but the last `acceptance`. The arguments outlive it.
std::unique_ptr<app::Solver> make_replica_exchange_solver(const ReplicaExchange& exchange,
                                                          Device& device);

}  // namespace roil::mdsim

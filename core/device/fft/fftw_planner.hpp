#pragma once

#include <mutex>

namespace roil {

/// Only one thread at a time may make or destroy FFTW's plans.
inline std::mutex fftw_planner;

}  // namespace roil

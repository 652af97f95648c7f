#pragma once

#include <string>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// Resolves `--device` on this rank to "cpu" or "gpu:N". Throws DeviceError.
std::string choose_device(const Options& options, Console& console);
/// Opens that device, with the threads that `--threads` asks for. Throws DeviceError.
Device open_device(const Options& options, Console& console);

/// Such as "3 ranks, each with CPU, 4 threads".
std::string describe_devices(const Device& device);

}  // namespace roil::driver

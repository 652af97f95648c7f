#include "roil/device/concurrent.hpp"

#include <cstdlib>
#include <exception>
#include <vector>

#include "roil/device/backend.hpp"

namespace roil {

void expect_many_streams() { setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0); }

void run_concurrently(Device& device, int count, const std::function<void(int)>& work) {
  if (!device.is_gpu()) {
    for (int k = 0; k < count; ++k) work(k);
    return;
  }
  // OpenMP keeps its threads between calls, so the GPU doesn't idle while new ones start.
  std::vector<std::exception_ptr> errors(count);
#pragma omp parallel for num_threads(count) schedule(static, 1)
  for (int k = 0; k < count; ++k) {
    try {
      device.backend().make_current();
      work(k);
    } catch (...) {
      errors[k] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace roil

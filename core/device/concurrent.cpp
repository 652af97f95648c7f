#include "roil/device/concurrent.hpp"

#include <cstdlib>
#include <future>
#include <vector>

#include "roil/device/backend.hpp"

namespace roil {

void expect_many_streams() { setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0); }

void run_concurrently(Device& device, int count, const std::function<void(int)>& work) {
  const auto own_work = [&](int k) {
    device.backend().make_current();
    work(k);
  };
  const std::launch when = device.is_gpu() ? std::launch::async : std::launch::deferred;
  std::vector<std::future<void>> ends(count);
  for (int k = 0; k < count; ++k) ends[k] = std::async(when, own_work, k);
  for (std::future<void>& end : ends) end.get();
}

}  // namespace roil

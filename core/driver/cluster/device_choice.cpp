#include "roil/driver/cluster/device_choice.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <thread>

#include <fmt/core.h>

#include "roil/device/gpu_identity.hpp"
#include "roil/driver/cluster/gpu_lock.hpp"

namespace roil::driver {
namespace {

/// The index of the least busy of these GPUs. A process keeps its first choice until it ends.
int claim_gpu(const std::vector<int>& indices, const Communicator& ranks) {
  static std::mutex mutex;
  static std::optional<GpuLock> claim;
  static int claimed = 0;
  const std::scoped_lock lock(mutex);
  if (!claim) {
    std::vector<std::string> cards;
    cards.reserve(indices.size());
    for (const int index : indices) cards.push_back(gpu_uuid(index));
    claimed = indices[claim.emplace(cards, ranks.rank_on_node(), ranks.size_on_node()).card()];
  }
  return claimed;
}

/// One of the GPUs that this build runs on. Throws DeviceError, with the reason, if there is none.
int choose_gpu(const Communicator& ranks) {
  const GpuSurvey survey = survey_gpus();
  std::vector<int> usable;
  for (const GpuInfo& gpu : survey.gpus) {
    if (gpu.problem.empty()) usable.push_back(gpu.index);
  }
  if (!usable.empty()) return claim_gpu(usable, ranks);
  throw DeviceError("no usable GPU: " +
                    (survey.gpus.empty() ? survey.problem : survey.gpus.front().problem));
}

}  // namespace

std::string choose_device(const Options& options, Console& console) {
  if (options.device == "cpu" || options.device.starts_with("gpu:")) return options.device;
  try {
    return fmt::format("gpu:{}", choose_gpu(options.ranks));
  } catch (const DeviceError& error) {
    if (options.device == "gpu") throw;
    console.note(fmt::format("running on the CPU; {}", error.what()));
    return "cpu";
  }
}

Device open_device(const Options& options, Console& console) {
  if (options.threads > 0) {
    set_cpu_threads(options.threads);
  } else if (const int sharers = options.ranks.size_on_node(); sharers > 1) {
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    set_cpu_threads(std::clamp(cores / sharers, 1, cpu_threads()));
  }
  const std::string name = choose_device(options, console);
  const auto index = [&] { return std::stoi(name.substr(4)); };
  Device device = name == "cpu" ? Device::cpu() : Device::gpu(index());
  // Other runs avoid a card that was named, too.
  if (device.is_gpu()) claim_gpu({index()}, options.ranks);
  device.share_with(options.ranks);
  return device;
}

std::string describe_devices(const Device& device) {
  const int ranks = device.ranks().size();
  return ranks == 1 ? device.name() : fmt::format("{} ranks, each with {}", ranks, device.name());
}

}  // namespace roil::driver

// Prints the bytes a second, read and written, at which a device copies a large array. It is the
// bound on the speed of a lattice Boltzmann step.

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>
#include <string_view>

#include "roil/device/buffer.hpp"
#include "roil/device/parallel_for.hpp"

namespace {

struct alignas(16) Piece {
  float values[4];
};

struct CopyPiece {
  const Piece* source;
  Piece* target;

  ROIL_HD void operator()(int index) const { target[index] = source[index]; }
};

void copy(roil::Stream& stream, const Piece* source, Piece* target, int count) {
  if (stream.on_gpu()) {
    roil::parallel_for(stream, "copy", count, CopyPiece{source, target});
    stream.synchronize();
    return;
  }
  const int threads = roil::cpu_threads();
  const std::size_t share = count / threads;
#pragma omp parallel for
  for (int thread = 0; thread < threads; ++thread)
    std::memcpy(target + thread * share, source + thread * share, share * sizeof(Piece));
}

}  // namespace

int main(int count, char** words) try {
  const bool on_cpu = count > 1 && std::string_view(words[1]) == "cpu";
  roil::Device device = on_cpu ? roil::Device::cpu() : roil::Device::gpu(0);
  roil::Stream stream(device);
  const int pieces = on_cpu ? 1 << 25 : 1 << 29;
  const roil::Buffer<Piece> source(stream, pieces), target(stream, pieces);
  double best = 0;
  for (int repeat = 0; repeat < 20; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    copy(stream, source.data(), target.data(), pieces);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2.0 * pieces * sizeof(Piece) / taken.count());
  }
  std::cout << best << '\n';
} catch (const roil::DeviceError& error) {
  std::cerr << error.what() << '\n';
  return 4;
}

// Prints the seconds that the library's transforms take for one stage of a spectral step on a cube:
// six inverse and three forward, in single precision, with nothing between them.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>

#include "roil/device/buffer.hpp"
#include "roil/device/fft/fft.hpp"

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: nine_transforms cpu|gpu CELLS");
  roil::Device device = std::string(words[1]) == "cpu" ? roil::Device::cpu() : roil::Device::gpu(0);
  roil::Stream stream(device);
  const int cells = std::stoi(words[2]);
  const std::size_t rows = std::size_t{1} * cells * cells;
  const roil::Buffer<float> grid(stream, rows * cells);
  const roil::Buffer<roil::Complex<float>> spectrum(stream, rows * (cells / 2 + 1));
  const auto fft = roil::RealFft<float>::create(stream, {cells, cells, cells});
  constexpr int stages = 4;
  double best = 1e300;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < 9 * stages; ++k) {
      k % 3 < 2 ? fft->inverse(spectrum.data(), grid.data())
                : fft->forward(grid.data(), spectrum.data());
    }
    stream.synchronize();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count() / stages);
  }
  std::cout << best << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 4;
}

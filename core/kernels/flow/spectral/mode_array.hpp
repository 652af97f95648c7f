#pragma once

#include "roil/device/buffer.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/spectral/initial_modes.hpp"
#include "roil/flow/spectral/local_modes.hpp"

namespace roil::spectral {

template <class Real>
struct Collapse {
  HeldModes held;
  const Complex<Real>* field;
  const Complex<double>* factors;
  Complex<double>* plane;

  ROIL_HD void operator()(int place) const {
    Vec3<int> n = held.modes.in_plane(place);
    if (!held.holds(n)) return;
    Complex<double> sum{};
    for (n.z = -held.modes.reach.z; n.z <= held.modes.reach.z; ++n.z) {
      const Complex<Real> mode = field[held.index(n)] * Real(held.modes.weight(n));
      sum = sum + Complex<double>{mode.real, mode.imaginary} * factors[n.z + held.modes.reach.z];
    }
    plane[place] = sum;
  }
};

/// A rank's modes of some fields on its device, and their ways to and from the host.
template <class Real>
class ModeArray {
  using Mode = Complex<Real>;

 public:
  ModeArray(Stream& stream, const HeldModes& held, std::size_t fields)
      : stream_(stream), held_(held), memory_(stream, fields * held.size()) {}

  /// Its data is null if there are no fields.
  Fields<Real> view(int first = 0) const {
    return {memory_.size() > 0 ? memory_.data() + std::int64_t{first} * held_.size() : nullptr,
            held_.size()};
  }
  void clear() { memory_.clear(stream_); }
  /// Both have the same fields.
  void swap(ModeArray& other) { std::swap(memory_, other.memory_); }

  void set(int field, const ModeSource& source) {
    for (int k = -held_.reach(); k <= held_.reach(); ++k) {
      const Series layer = source(k);
      if (!layer.empty()) upload(field, k, layer.data() + held_.unpadded(0));
    }
  }

  /// In a checkpoint a field is [z][y][x], in double precision.
  void save(int field, const std::string& name, Archive& archive) const {
    const Archive::Share share = held_.share();
    Archive::Reals parts(share.runs * share.length / sizeof(double));
    std::vector<Mode> layer(held_.columns);
    auto part = parts.begin();
    for (int k = -held_.reach(); k <= held_.reach(); ++k) {
      stream_.copy(layer.data(), start_of(field, k), layer.size() * sizeof(Mode));
      stream_.synchronize();
      for (int column = 0; column < held_.columns; ++column) {
        if (held_.numbers(column, k).x > held_.modes.reach.x) continue;
        *part++ = layer[column].real;
        *part++ = layer[column].imaginary;
      }
    }
    archive.put_share(name, std::move(parts), share);
  }

  void restore(int field, const std::string& name, const Archive& archive) {
    const Archive::Share all = held_.share();
    Series layer(all.length / sizeof(Complex<double>));
    for (int run = 0; run < held_.height(); ++run) {
      archive.get_share(name, {all.whole, all.first + run * all.stride, all.length}, layer.data());
      upload(field, run - held_.reach(), layer.data());
    }
  }

  /// As `Readout::collapse`.
  Series collapse(int field, const Series& factors) const {
    if (memory_.size() == 0) return {};
    const Buffer<Complex<double>> along(stream_, factors), plane(stream_, held_.modes.plane_size());
    parallel_for(stream_, "collapse modes", held_.modes.plane_size(),
                 Collapse<Real>{held_, view().of(field), along.data(), plane.data()});
    const Communicator& ranks = stream_.device().ranks();
    Series all = ranks.merged(plane.download(stream_));
    return ranks.is_root() ? std::move(all) : Series();
  }

 private:
  Mode* start_of(int field, int k) const {
    return view().of(field) + (k + held_.reach()) * held_.columns;
  }

  void upload(int field, int k, const Complex<double>* unpadded) {
    std::vector<Mode> layer(held_.columns);
    for (int column = 0; column < held_.columns; ++column) {
      const Vec3<int> n = held_.numbers(column, k);
      if (n.x > held_.modes.reach.x) continue;
      const Complex<double> mode = *unpadded++;
      if (held_.modes.weight(n) > 0) layer[column] = {Real(mode.real), Real(mode.imaginary)};
    }
    stream_.copy(start_of(field, k), layer.data(), layer.size() * sizeof(Mode));
  }

  Stream& stream_;
  HeldModes held_;
  Buffer<Mode> memory_;
};

}  // namespace roil::spectral

#pragma once

#include "roil/device/buffer.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/spectral/initial_modes.hpp"
#include "roil/flow/spectral/modes/local_modes.hpp"

namespace roil::spectral {

template <class Real>
struct SumAlongZ {
  LocalModes local;
  const Complex<Real>* field;
  const Complex<double>* factors;
  Complex<double>* plane;

  ROIL_HD void operator()(int place) const {
    Vec3<int> n = local.modes.in_plane(place);
    if (!local.holds(n)) return;
    Complex<double> sum{};
    for (n.z = -local.modes.cutoff.z; n.z <= local.modes.cutoff.z; ++n.z) {
      const Complex<Real> mode = field[local.index(n)] * Real(local.modes.multiplicity(n));
      sum = sum + Complex<double>{mode.real, mode.imaginary} * factors[n.z + local.modes.cutoff.z];
    }
    plane[place] = sum;
  }
};

/// Owns a rank's modes of several fields on its device, and moves them to and from the host.
template <class Real>
class ModeArray {
  using Mode = Complex<Real>;

 public:
  ModeArray(Stream& stream, const LocalModes& local, std::size_t fields)
      : stream_(stream), local_(local), memory_(stream, fields * local.size()) {}

  /// The fields from `first` on. The view's data is null if there are no fields.
  ModeFields<Real> view(int first = 0) const {
    return {memory_.size() > 0 ? memory_.data() + std::int64_t{first} * local_.size() : nullptr,
            local_.size()};
  }
  void clear() { memory_.clear(stream_); }
  /// Both arrays must have the same number of fields.
  void swap(ModeArray& other) { std::swap(memory_, other.memory_); }

  void set(int field, const ModeSource& source) {
    for (int k = -local_.cutoff(); k <= local_.cutoff(); ++k) {
      const Series layer = source(k);
      if (!layer.empty()) upload(field, k, layer.data() + local_.unpadded(0));
    }
  }

  /// A checkpoint holds a field as [z][y][x], in double precision and without padding.
  void save(int field, const std::string& name, Archive& archive) const {
    const Archive::Share share = local_.share();
    Archive::Reals parts(share.runs * share.length / sizeof(double));
    std::vector<Mode> layer(local_.columns);
    auto part = parts.begin();
    for (int k = -local_.cutoff(); k <= local_.cutoff(); ++k) {
      stream_.copy(layer.data(), start_of(field, k), layer.size() * sizeof(Mode));
      stream_.synchronize();
      for (int column = 0; column < local_.columns; ++column) {
        if (local_.numbers(column, k).x > local_.modes.cutoff.x) continue;
        *part++ = layer[column].real;
        *part++ = layer[column].imaginary;
      }
    }
    archive.put_share(name, std::move(parts), share);
  }

  void restore(int field, const std::string& name, const Archive& archive) {
    const Archive::Share all = local_.share();
    Series layer(all.length / sizeof(Complex<double>));
    for (int run = 0; run < local_.height(); ++run) {
      archive.get_share(name, {all.whole, all.first + run * all.stride, all.length}, layer.data());
      upload(field, run - local_.cutoff(), layer.data());
    }
  }

  /// As `Readout::sum_along_z`.
  Series sum_along_z(int field, const Series& factors) const {
    if (memory_.size() == 0) return {};
    const Buffer<Complex<double>> on_device(stream_, factors),
        plane(stream_, local_.modes.plane_size());
    parallel_for(stream_, "sum along z", local_.modes.plane_size(),
                 SumAlongZ<Real>{local_, view().of(field), on_device.data(), plane.data()});
    const Communicator& ranks = stream_.device().ranks();
    Series all = ranks.merged(plane.download(stream_));
    return ranks.is_root() ? std::move(all) : Series();
  }

 private:
  Mode* start_of(int field, int k) const {
    return view().of(field) + (k + local_.cutoff()) * local_.columns;
  }

  void upload(int field, int k, const Complex<double>* unpadded) {
    std::vector<Mode> layer(local_.columns);
    for (int column = 0; column < local_.columns; ++column) {
      const Vec3<int> n = local_.numbers(column, k);
      if (n.x > local_.modes.cutoff.x) continue;
      const Complex<double> mode = *unpadded++;
      if (local_.modes.multiplicity(n) > 0) layer[column] = {Real(mode.real), Real(mode.imaginary)};
    }
    stream_.copy(start_of(field, k), layer.data(), layer.size() * sizeof(Mode));
  }

  Stream& stream_;
  LocalModes local_;
  Buffer<Mode> memory_;
};

}  // namespace roil::spectral

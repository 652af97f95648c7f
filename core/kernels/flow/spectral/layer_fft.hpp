#pragma once

// The library's transforms within some layers, between a bundle and values at the cells' centres.

#include <array>

#include "roil/device/buffer.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/flow/spectral/local_modes.hpp"

namespace roil::spectral {

/// Whole spectra, as [component][layer][y][x], and the same layers of a bundle.
template <class Real>
struct LayerSpectra {
  HeldModes held;
  int rows, width, room, layers, components;
  Complex<Real>*spectra, *bundle;

  ROIL_INLINE Complex<Real>& whole(int component, int place) const {
    return spectra[component * room * rows * width + place];
  }
  ROIL_INLINE Complex<Real>& kept(int component, int layer, int column) const {
    return bundle[(3 * layer + component) * held.all_columns() + column];
  }
};

template <class Real>
struct PadLayers : LayerSpectra<Real> {
  ROIL_HD void operator()(int place) const {
    const int line = place / this->width, x = place - line * this->width;
    const int layer = line / this->rows, row = line - layer * this->rows;
    const int y = 2 * row > this->rows ? row - this->rows : row, reach = this->held.rows() / 2;
    const bool is_kept =
        layer < this->layers && x <= this->held.modes.reach.x && y * y <= reach * reach;
    Complex<Real> values[3]{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!is_kept || axis >= this->components) continue;
      values[axis] = this->kept(axis, layer, (reach + y) * this->held.pitch + x);
      // The libraries need the spectrum of a real field.
      if (x > 0) continue;
      const Complex<Real> mirror = this->kept(axis, layer, (reach - y) * this->held.pitch);
      values[axis] = (values[axis] + conjugate(mirror)) * Real(0.5);
    }
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < this->components) this->whole(axis, place) = values[axis];
    }
  }
};

template <class Real>
struct CropLayers : LayerSpectra<Real> {
  ROIL_HD void operator()(int place) const {
    const HeldModes& held = this->held;
    const int layer = place / held.all_columns(), column = place - layer * held.all_columns();
    const int x = column % held.pitch, y = column / held.pitch - held.rows() / 2;
    const int source = (layer * this->rows + (y < 0 ? y + this->rows : y)) * this->width + x;
    Complex<Real> values[3]{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < this->components && x <= held.modes.reach.x)
        values[axis] = this->whole(axis, source);
    }
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < this->components) this->kept(axis, layer, column) = values[axis];
    }
  }
};

/// Values are as [component][layer][y][x], with room for a fixed number of layers.
template <class Real>
class LayerTransforms {
 public:
  LayerTransforms(Stream& stream, const HeldModes& held, int room)
      : stream_(stream),
        shape_{held, held.flat ? 1 : held.modes.cells.y, held.modes.full_width(), room},
        spectra_(stream, std::size_t{3} * room * shape_.rows * shape_.width) {
    shape_.spectra = spectra_.data();
  }

  void to_cells(Complex<Real>* bundle, int layers, int components, Buffer<Real>& values) {
    parallel_for(stream_, "pad layers", shape_.room * shape_.rows * shape_.width,
                 PadLayers<Real>{with(bundle, layers, components)});
    fft(components).inverse(spectra_.data(), values.data());
  }

  void to_modes(Buffer<Real>& values, int layers, int components, Complex<Real>* bundle) {
    fft(components).forward(values.data(), spectra_.data());
    parallel_for(stream_, "crop layers", layers * shape_.held.all_columns(),
                 CropLayers<Real>{with(bundle, layers, components)});
  }

 private:
  LayerSpectra<Real> with(Complex<Real>* bundle, int layers, int components) const {
    LayerSpectra<Real> view = shape_;
    view.bundle = bundle, view.layers = layers, view.components = components;
    return view;
  }

  RealFft<Real>& fft(int components) {
    auto& plan = ffts_[components - 1];
    if (!plan) {
      plan = RealFft<Real>::create(stream_, {1, shape_.rows, shape_.held.modes.cells.x},
                                   components * shape_.room);
    }
    return *plan;
  }

  Stream& stream_;
  LayerSpectra<Real> shape_;
  Buffer<Complex<Real>> spectra_;
  std::array<std::unique_ptr<RealFft<Real>>, 3> ffts_;
};

}  // namespace roil::spectral

#pragma once

// The transforms within a chunk of layers by FFTW or cuFFT, between a pencil array and the values
// at the cells' centres.

#include <array>

#include "roil/device/buffer.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/flow/spectral/modes/local_modes.hpp"

namespace roil::spectral {

/// A view of full spectra, as [component][layer][y][x], and of the same layers in a pencil array.
template <class Real>
struct LayerSpectra {
  LocalModes local;
  int rows, width, max_layers, layers, components;
  Complex<Real>*spectra, *pencils;

  ROIL_INLINE Complex<Real>& full(int component, int place) const {
    return spectra[component * max_layers * rows * width + place];
  }
  ROIL_INLINE Complex<Real>& dealiased(int component, int layer, int column) const {
    return pencils[(3 * layer + component) * local.all_columns() + column];
  }
};

/// Copies the dealiased modes into full spectra, and sets the other modes to zero.
template <class Real>
struct PadLayers : LayerSpectra<Real> {
  ROIL_HD void operator()(int place) const {
    const int line = place / this->width, x = place - line * this->width;
    const int layer = line / this->rows, row = line - layer * this->rows;
    const int y = 2 * row > this->rows ? row - this->rows : row, cutoff = this->local.rows() / 2;
    const bool is_kept =
        layer < this->layers && x <= this->local.modes.cutoff.x && y * y <= cutoff * cutoff;
    Complex<Real> values[3]{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!is_kept || axis >= this->components) continue;
      values[axis] = this->dealiased(axis, layer, (cutoff + y) * this->local.pitch + x);
      // The libraries need a Hermitian spectrum, as a real field has.
      if (x > 0) continue;
      const Complex<Real> mirror = this->dealiased(axis, layer, (cutoff - y) * this->local.pitch);
      values[axis] = (values[axis] + conjugate(mirror)) * Real(0.5);
    }
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < this->components) this->full(axis, place) = values[axis];
    }
  }
};

/// Copies the modes that dealiasing keeps out of full spectra.
template <class Real>
struct CropLayers : LayerSpectra<Real> {
  ROIL_HD void operator()(int place) const {
    const LocalModes& local = this->local;
    const int layer = place / local.all_columns(), column = place - layer * local.all_columns();
    const int x = column % local.pitch, y = column / local.pitch - local.rows() / 2;
    const int source = (layer * this->rows + (y < 0 ? y + this->rows : y)) * this->width + x;
    Complex<Real> values[3]{};
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < this->components && x <= local.modes.cutoff.x)
        values[axis] = this->full(axis, source);
    }
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < this->components) this->dealiased(axis, layer, column) = values[axis];
    }
  }
};

/// Values at cells are laid out as [component][layer][y][x], always with room for `max_layers`.
template <class Real>
class LayerTransforms {
 public:
  LayerTransforms(Stream& stream, const LocalModes& local, int max_layers)
      : stream_(stream),
        shape_{local, local.flat ? 1 : local.modes.cells.y, local.modes.full_width(), max_layers},
        spectra_(stream, std::size_t{3} * max_layers * shape_.rows * shape_.width) {
    shape_.spectra = spectra_.data();
  }

  void to_cells(Complex<Real>* pencils, int layers, int components, Buffer<Real>& values) {
    parallel_for(stream_, "pad layers", shape_.max_layers * shape_.rows * shape_.width,
                 PadLayers<Real>{with(pencils, layers, components)});
    fft(components).inverse(spectra_.data(), values.data());
  }

  void to_modes(Buffer<Real>& values, int layers, int components, Complex<Real>* pencils) {
    fft(components).forward(values.data(), spectra_.data());
    parallel_for(stream_, "crop layers", layers * shape_.local.all_columns(),
                 CropLayers<Real>{with(pencils, layers, components)});
  }

 private:
  LayerSpectra<Real> with(Complex<Real>* pencils, int layers, int components) const {
    LayerSpectra<Real> view = shape_;
    view.pencils = pencils, view.layers = layers, view.components = components;
    return view;
  }

  RealFft<Real>& fft(int components) {
    auto& plan = ffts_[components - 1];
    if (!plan) {
      plan = RealFft<Real>::create(stream_, {1, shape_.rows, shape_.local.modes.cells.x},
                                   components * shape_.max_layers);
    }
    return *plan;
  }

  Stream& stream_;
  LayerSpectra<Real> shape_;
  Buffer<Complex<Real>> spectra_;
  std::array<std::unique_ptr<RealFft<Real>>, 3> ffts_;
};

}  // namespace roil::spectral

#pragma once

// Roil's own transforms for a GPU, in single precision. They never load or store the modes that
// dealiasing drops, and the values at the cells never leave the registers.

#include "roil/device/buffer.hpp"
#include "roil/flow/spectral/transforms/fused_shapes.hpp"
#include "roil/flow/spectral/transforms/nonlinear_product.hpp"
#include "roil/flow/spectral/transforms/operands.hpp"

namespace roil::spectral {

class FusedFft {
 public:
  using Mode = Complex<float>;

  /// Whether the stream's card has fused kernels for an axis of so many cells.
  static bool covers(const Stream& stream, int length) {
    return has_fused_kernels(limits_of(stream.device()), length);
  }

  explicit FusedFft(Stream& stream);

  /// The inverse transform along the columns, into a pencil array.
  void to_layers(const LocalModes& local, const VectorOperand<float>& operand, Mode* pencils);
  /// The forward transform, in place. It writes only the modes that dealiasing keeps.
  void to_modes(const LocalModes& local, int components, Mode* pencils);

  /// A chunk of a pencil array, and its transform along y, as [layer][component][y][pitch].
  struct Layers {
    Mode *columns, *rows;
    int count;
  };
  void to_rows(const LocalModes& local, int components, Layers layers);
  void to_columns(const LocalModes& local, int components, Layers layers);

  /// Transforms along x, multiplies, and transforms back, replacing the factor's rows with the
  /// product's. A 2D flow's layers are such rows already.
  void multiply(const LocalModes& local, const NonlinearProduct<float>& product,
                const Mode* velocity, Mode* factor, int layers);

 private:
  Stream& stream_;
  Buffer<Mode> twiddles_;
};

}  // namespace roil::spectral

#pragma once

// A GPU's own transforms in single precision. They never move the modes that dealiasing drops, and
// values at the cells never leave the registers.

#include "roil/device/buffer.hpp"
#include "roil/flow/spectral/fused_shapes.hpp"
#include "roil/flow/spectral/operands.hpp"

namespace roil::spectral {

class Fused {
 public:
  using Mode = Complex<float>;

  /// Whether the stream's card has fused kernels for an axis of so many cells.
  static bool covers(const Stream& stream, int length) {
    return has_fused_kernels(limits_of(stream.device()), length);
  }

  explicit Fused(Stream& stream);

  /// Along the columns, into a bundle. The way back is in place, and leaves only the kept modes.
  void to_layers(const HeldModes& held, const Terms<float>& terms, Mode* bundle);
  void to_modes(const HeldModes& held, int components, Mode* bundle);

  /// Some layers of a bundle with all columns. Transformed along y, they are [layer][3][y][pitch].
  struct Layers {
    Mode *columns, *rows;
    int count;
  };
  void to_rows(const HeldModes& held, int components, Layers layers);
  void to_columns(const HeldModes& held, int components, Layers layers);

  /// Replaces the factor's rows with the product's. A flat flow's layers are such rows already.
  void multiply(const HeldModes& held, const Product<float>& product, const Mode* velocity,
                Mode* factor, int layers);

 private:
  Stream& stream_;
  Buffer<Mode> twiddles_;
};

}  // namespace roil::spectral

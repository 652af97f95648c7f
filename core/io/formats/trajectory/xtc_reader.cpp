// XTC, GROMACS's compressed trajectory. output/trajectory/xtc_writer.cpp describes the format.

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/model/errors.hpp"

namespace roil::trajectory {
namespace {

using XtcPoint = Vec3<std::int64_t>;

[[noreturn]] void refuse_damaged_xtc() { throw InputError("is damaged"); }

class XtcBits {
 public:
  explicit XtcBits(std::string bytes) : bytes_(std::move(bytes)) {}

  /// The next `count` bits, most significant first.
  std::int64_t take(int count) {
    for (; pending_bits_ < count; pending_bits_ += 8) {
      if (next_ == bytes_.size()) refuse_damaged_xtc();
      pending_ = pending_ << 8 | static_cast<std::uint8_t>(bytes_[next_++]);
    }
    pending_bits_ -= count;
    return static_cast<std::int64_t>(pending_ >> pending_bits_ & ((1ULL << count) - 1));
  }

  /// Three digits with the radices `sizes`, from a number whose lowest byte comes first.
  XtcPoint take_mixed_radix(XtcPoint sizes, int count) {
    __uint128_t number = 0;
    for (int shift = 0; shift < count; shift += 8)
      number |= static_cast<__uint128_t>(take(std::min(count - shift, 8))) << shift;
    return Vec3<__uint128_t>{number / sizes.z / sizes.y, number / sizes.z % sizes.y,
                             number % sizes.z}
        .as<std::int64_t>();
  }

 private:
  std::string bytes_;
  std::size_t next_ = 0;
  std::uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

/// The values per component of a delta of `bits` bits: 2^(bits / 3), but for three entries of the
/// format's table.
std::int64_t xtc_delta_size(int bits) {
  if (bits < 9 || bits > 72) refuse_damaged_xtc();
  if (bits == 37) return 5060;
  return static_cast<std::int64_t>(std::exp2(bits / 3.0)) - (bits == 57 || bits == 69);
}

std::vector<Vec3d> unpack_xtc_positions(BinaryInput& file, std::size_t atoms) {
  const double precision = file.reals(1).front();
  XtcPoint low{}, sizes{};
  for (int axis = 0; axis < 3; ++axis) low[axis] = file.integer();
  for (int axis = 0; axis < 3; ++axis) sizes[axis] = file.integer() - low[axis] + 1;
  if (std::min({sizes.x, sizes.y, sizes.z}) < 1) refuse_damaged_xtc();
  int absolute_bits = 0;
  for (auto volume = static_cast<__uint128_t>(sizes.x) * sizes.y * sizes.z; volume > 0;
       volume >>= 1)
    ++absolute_bits;
  int delta_bits = file.integer();
  XtcBits bits(file.bytes((static_cast<std::uint32_t>(file.integer()) + 3ULL) / 4 * 4));

  std::vector<Vec3d> positions;
  for (std::int64_t deltas = 0; positions.size() < atoms;) {
    XtcPoint point{};
    if ((sizes.x | sizes.y | sizes.z) < 1 << 24) {
      point = bits.take_mixed_radix(sizes, absolute_bits);
    } else {
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = bits.take(static_cast<int>(std::bit_width<std::uint64_t>(sizes[axis])));
    }
    point += low;
    positions.push_back(point.as<double>() / precision);
    int change = 0;
    if (bits.take(1) != 0) {
      const std::int64_t field = bits.take(5);
      deltas = field / 3;
      change = static_cast<int>(field % 3) - 1;
    }
    for (int k = 0; k < deltas; ++k) {
      const XtcPoint size = XtcPoint{1, 1, 1} * xtc_delta_size(delta_bits);
      point += bits.take_mixed_radix(size, delta_bits) - XtcPoint{1, 1, 1} * (size.x / 2);
      // The first two atoms of a run are swapped.
      positions.insert(positions.end() - (k == 0), point.as<double>() / precision);
    }
    delta_bits += change;
  }
  if (positions.size() != atoms) refuse_damaged_xtc();
  return positions;
}

}  // namespace

void read_xtc_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  constexpr std::int32_t magic = 1995;
  constexpr std::size_t most_uncompressed = 9;
  for (BinaryInput file(input.path); !file.at_end();) {
    if (file.integer() != magic) refuse_damaged_xtc();
    require_atoms(input, file.integer());
    TrajectoryFrame read;
    read.step = static_cast<std::uint32_t>(file.integer());
    read.time = file.reals(1).front();
    set_edges(to_vectors(file.reals(9), 1), read.frame);
    require_atoms(input, file.integer());
    read.frame.positions = input.atoms > most_uncompressed
                               ? unpack_xtc_positions(file, input.atoms)
                               : to_vectors(file.reals(3 * input.atoms), 1);
    visit(std::move(read));
  }
}

}  // namespace roil::trajectory

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/output/trajectory/appending_writer.hpp"
#include "roil/io/output/trajectory/formats.hpp"
#include "roil/model/errors.hpp"

// XTC, GROMACS's compressed trajectory. Its words are big-endian. Positions are rounded to integers
// and packed into a bit stream, in runs of consecutive atoms. One atom of a run is stored relative
// to the frame's bounding box, and each other as a small difference, a delta, from the one before.
namespace roil::trajectory {
namespace {

using GridPoint = Vec3<int>;
using Uint128 = __uint128_t;

constexpr std::uint32_t xtc_magic = 1995;
constexpr float xtc_precision = 1000;              ///< Grid points per nm.
constexpr std::size_t max_uncompressed_atoms = 9;  ///< Frames up to this size hold plain floats.
constexpr std::size_t max_run_length = 8;          ///< The most deltas in one run.

class BitWriter {
 public:
  /// Appends the lowest `count` bits of `value`, most significant first.
  void add(std::uint64_t value, int count) {
    pending_ = pending_ << count | value;
    for (pending_bits_ += count; pending_bits_ >= 8; pending_bits_ -= 8) {
      bytes_ += static_cast<char>(pending_ >> (pending_bits_ - 8));
    }
  }
  void add_word(std::uint32_t word) { add(word, 32); }
  void add_real(double value) { add_word(std::bit_cast<std::uint32_t>(static_cast<float>(value))); }

  /// Combines three digits with the radices `sizes` into one number of `count` bits, and appends it
  /// with its lowest byte first.
  void add_mixed_radix(GridPoint digits, GridPoint sizes, int count) {
    Uint128 number = (Uint128(digits.x) * sizes.y + digits.y) * sizes.z + digits.z;
    for (; count > 0; count -= 8, number >>= 8) {
      add(static_cast<std::uint8_t>(number), std::min(count, 8));
    }
  }

  std::string take() && {
    add(0, (8 - pending_bits_) % 8);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::uint64_t pending_ = 0;
  int pending_bits_ = 0;
};

/// Encodes a delta in `bits` bits, with `size` = 2^(bits / 3) values per component. The format's
/// table of sizes follows this formula from 9 to 36 bits.
struct DeltaCode {
  explicit DeltaCode(int count) : bits(count), size(static_cast<int>(std::exp2(count / 3.0))) {}

  GridPoint digits(GridPoint from, GridPoint to) const {
    return to - from + GridPoint{1, 1, 1} * (size / 2);
  }
  bool can_encode(GridPoint from, GridPoint to) const {
    const GridPoint d = digits(from, to);
    return std::min({d.x, d.y, d.z}) >= 0 && std::max({d.x, d.y, d.z}) < size;
  }

  int bits, size;
};

class CoordinateCompressor {
 public:
  explicit CoordinateCompressor(std::vector<GridPoint> points)
      : points_(std::move(points)), low_(points_[0]), high_(points_[0]) {
    for (const GridPoint point : points_) {
      for (int axis = 0; axis < 3; ++axis) {
        low_[axis] = std::min(low_[axis], point[axis]);
        high_[axis] = std::max(high_[axis], point[axis]);
      }
    }
    sizes_ = high_ - low_ + GridPoint{1, 1, 1};
    for (Uint128 volume = Uint128(sizes_.x) * sizes_.y * sizes_.z; volume > 0; volume >>= 1)
      ++absolute_bits_;
  }

  void write(BitWriter& frame) const {
    // Try the codes whose ranges span from a water's O-H bond to the spacing of a melt.
    DeltaCode best(23);
    std::size_t least = compressed_bits(best);
    for (const int bits : {24, 26, 28, 30, 33}) {
      if (const std::size_t found = compressed_bits(DeltaCode(bits)); found < least) {
        least = found;
        best = DeltaCode(bits);
      }
    }
    const std::string packed = pack(best);
    frame.add_real(xtc_precision);
    for (const GridPoint bound : {low_, high_}) {
      for (int axis = 0; axis < 3; ++axis) frame.add_word(bound[axis]);
    }
    frame.add_word(best.bits);
    frame.add_word(packed.size());
    for (const char byte : packed) frame.add(static_cast<std::uint8_t>(byte), 8);
    frame.add(0, static_cast<int>(8 * (-packed.size() % 4)));
  }

 private:
  /// The index within a run of the atom that is stored `k`-th. The format swaps the first two, so
  /// that both hydrogens of a water are one delta from its oxygen.
  static std::size_t atom_order(std::size_t k) { return k < 2 ? 1 - k : k; }

  /// Calls `visit(run, count, length_changed)` with each run's first point, its number of deltas,
  /// and whether that number differs from the previous run's.
  template <class Visit>
  void for_each_run(DeltaCode code, Visit visit) const {
    for (std::size_t first = 0, before = max_run_length + 1; first < points_.size();) {
      const GridPoint* run = &points_[first];
      const std::size_t most = std::min(max_run_length, points_.size() - first - 1);
      std::size_t count = 0;
      while (count < most && code.can_encode(run[atom_order(count)], run[atom_order(count + 1)]))
        ++count;
      visit(run, count, count != before);
      before = count;
      first += count + 1;
    }
  }

  std::size_t compressed_bits(DeltaCode code) const {
    std::size_t bits = 0;
    for_each_run(code, [&](const GridPoint*, std::size_t count, bool length_changed) {
      bits += absolute_bits_ + (length_changed ? 6 : 1) + count * code.bits;
    });
    return bits;
  }

  void add_absolute(BitWriter& bits, GridPoint point) const {
    if ((sizes_.x | sizes_.y | sizes_.z) < 1 << 24) {
      return bits.add_mixed_radix(point - low_, sizes_, absolute_bits_);
    }
    for (int axis = 0; axis < 3; ++axis) {
      bits.add(point[axis] - low_[axis], std::bit_width<std::uint32_t>(sizes_[axis]));
    }
  }

  std::string pack(DeltaCode code) const {
    BitWriter bits;
    for_each_run(code, [&](const GridPoint* run, std::size_t count, bool length_changed) {
      add_absolute(bits, run[count > 0 ? atom_order(0) : 0]);
      bits.add(length_changed, 1);
      // The field is 3 count + 1. A remainder of 0 or 2 would tell the reader to change the delta
      // code.
      if (length_changed) bits.add(3 * count + 1, 5);
      for (std::size_t k = 0; k < count; ++k) {
        bits.add_mixed_radix(code.digits(run[atom_order(k)], run[atom_order(k + 1)]),
                             GridPoint{1, 1, 1} * code.size, code.bits);
      }
    });
    return std::move(bits).take();
  }

  std::vector<GridPoint> points_;
  GridPoint low_, high_, sizes_{};
  int absolute_bits_ = 0;
};

std::uint32_t read_word(std::istream& file) {
  std::uint32_t word = 0;
  for (int k = 0; k < 4; ++k) word = word << 8 | static_cast<std::uint8_t>(file.get());
  return word;
}

class XtcWriter final : public AppendingWriter {
 public:
  XtcWriter(const std::filesystem::path& folder, const Topology& topology,
            const TrajectorySettings& settings, std::int64_t kept_frames)
      : AppendingWriter(folder / xtc_name),
        atoms_(topology.atoms.size()),
        periodic_(settings.periodic) {
    open(kept_frames);
  }

 private:
  void skip_frame(std::istream& file) override {
    const bool fits = read_word(file) == xtc_magic && read_word(file) == atoms_;
    file.ignore(8);
    const bool has_box = read_word(file) != 0;
    if (file && (!fits || has_box != periodic_)) frames::refuse_other_shape(path_);
    file.ignore(atoms_ > max_uncompressed_atoms ? 68 : 36);
    file.seekg(atoms_ > max_uncompressed_atoms ? (read_word(file) + 3LL) / 4 * 4 : 12 * atoms_,
               std::ios::cur);
  }

  std::vector<GridPoint> quantize(const std::vector<Vec3d>& positions) const {
    std::vector<GridPoint> points(positions.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const double rounded = std::rint(positions[i][axis] * xtc_precision);
        if (!(std::abs(rounded) < 1e9)) {
          throw OutputError(fmt::format("{}: cannot write: atom {} is too far away for XTC",
                                        path_.string(), i + 1));
        }
        points[i][axis] = static_cast<int>(rounded);
      }
    }
    return points;
  }

  void store(std::int64_t step, double time, const Frame& frame, const AtomValues&) override {
    BitWriter bits;
    const auto add_vector = [&](Vec3d vector) {
      for (int axis = 0; axis < 3; ++axis) bits.add_real(vector[axis]);
    };
    bits.add_word(xtc_magic);
    bits.add_word(atoms_);
    bits.add_word(static_cast<std::uint32_t>(step));
    bits.add_real(time);
    const Box box = periodic_ ? frame.box.value() : Box{}.scaled(0);
    for (const Vec3d edge : {box.a, box.b, box.c}) add_vector(edge);
    bits.add_word(atoms_);
    if (atoms_ > max_uncompressed_atoms) {
      CoordinateCompressor(quantize(frame.positions)).write(bits);
    } else {
      for (const Vec3d position : frame.positions) add_vector(position);
    }
    file_->append(std::move(bits).take());
  }

  std::size_t atoms_;
  bool periodic_;
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_xtc(const std::filesystem::path& folder,
                                           const Topology& topology,
                                           const TrajectorySettings& settings,
                                           std::int64_t kept_frames) {
  return std::make_unique<XtcWriter>(folder, topology, settings, kept_frames);
}

}  // namespace roil::trajectory

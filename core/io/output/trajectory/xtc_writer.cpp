#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/output/trajectory/appending_writer.hpp"
#include "roil/io/output/trajectory/formats.hpp"
#include "roil/model/errors.hpp"

// GROMACS's compressed trajectory. Its words are big-endian. Positions are rounded to a grid and
// packed into a stream of bits, in groups of successive atoms: one atom of a group is placed within
// the frame's bounds, and the others by small steps from a neighbour.
namespace roil::trajectory {
namespace {

using Point = Vec3<int>;
using Wide = __uint128_t;

constexpr std::uint32_t frame_mark = 1995;
constexpr float points_per_length = 1000;
constexpr std::size_t most_plain_atoms = 9;  ///< Frames of so few hold floats.
constexpr std::size_t most_steps = 8;        ///< In one group.

class Bits {
 public:
  /// The highest bit goes first.
  void add(std::uint64_t value, int count) {
    pending_ = pending_ << count | value;
    for (held_ += count; held_ >= 8; held_ -= 8) {
      bytes_ += static_cast<char>(pending_ >> (held_ - 8));
    }
  }
  void add_word(std::uint32_t word) { add(word, 32); }
  void add_real(double value) { add_word(std::bit_cast<std::uint32_t>(static_cast<float>(value))); }

  /// Three digits of a number whose places have these `sizes`. Its lowest byte goes first.
  void add_digits(Point digits, Point sizes, int count) {
    Wide number = (Wide(digits.x) * sizes.y + digits.y) * sizes.z + digits.z;
    for (; count > 0; count -= 8, number >>= 8) {
      add(static_cast<std::uint8_t>(number), std::min(count, 8));
    }
  }

  std::string take() && {
    add(0, (8 - held_) % 8);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::uint64_t pending_ = 0;
  int held_ = 0;
};

/// Steps that take `bits` for their three components. The format's table of sizes follows this
/// formula from 9 to 36 bits.
struct Steps {
  explicit Steps(int count) : bits(count), size(static_cast<int>(std::exp2(count / 3.0))) {}

  Point digits(Point from, Point to) const { return to - from + Point{1, 1, 1} * (size / 2); }
  bool reach(Point from, Point to) const {
    const Point d = digits(from, to);
    return std::min({d.x, d.y, d.z}) >= 0 && std::max({d.x, d.y, d.z}) < size;
  }

  int bits, size;
};

class Packer {
 public:
  explicit Packer(std::vector<Point> points)
      : points_(std::move(points)), low_(points_[0]), high_(points_[0]) {
    for (const Point point : points_) {
      for (int axis = 0; axis < 3; ++axis) {
        low_[axis] = std::min(low_[axis], point[axis]);
        high_[axis] = std::max(high_[axis], point[axis]);
      }
    }
    sizes_ = high_ - low_ + Point{1, 1, 1};
    for (Wide volume = Wide(sizes_.x) * sizes_.y * sizes_.z; volume > 0; volume >>= 1)
      ++place_bits_;
  }

  void write(Bits& frame) const {
    // From the arms of a water to the neighbours in a melt.
    Steps best(23);
    std::size_t least = cost(best);
    for (const int bits : {24, 26, 28, 30, 33}) {
      if (const std::size_t found = cost(Steps(bits)); found < least) {
        least = found;
        best = Steps(bits);
      }
    }
    const std::string packed = pack(best);
    frame.add_real(points_per_length);
    for (const Point bound : {low_, high_}) {
      for (int axis = 0; axis < 3; ++axis) frame.add_word(bound[axis]);
    }
    frame.add_word(best.bits);
    frame.add_word(packed.size());
    for (const char byte : packed) frame.add(static_cast<std::uint8_t>(byte), 8);
    frame.add(0, static_cast<int>(8 * (-packed.size() % 4)));
  }

 private:
  /// The atom that the `k`-th step of a group leads to, counted from the group's first. The second
  /// atom comes first, so that both hydrogens of a water are one step from its oxygen.
  static std::size_t visited(std::size_t k) { return k < 2 ? 1 - k : k; }

  /// Calls `visit(group, count, differs)` with each group's first point, its number of steps, and
  /// whether the group before it had another number.
  template <class Visit>
  void for_each_group(Steps steps, Visit visit) const {
    for (std::size_t first = 0, before = most_steps + 1; first < points_.size();) {
      const Point* group = &points_[first];
      const std::size_t most = std::min(most_steps, points_.size() - first - 1);
      std::size_t count = 0;
      while (count < most && steps.reach(group[visited(count)], group[visited(count + 1)])) ++count;
      visit(group, count, count != before);
      before = count;
      first += count + 1;
    }
  }

  std::size_t cost(Steps steps) const {
    std::size_t bits = 0;
    for_each_group(steps, [&](const Point*, std::size_t count, bool differs) {
      bits += place_bits_ + (differs ? 6 : 1) + count * steps.bits;
    });
    return bits;
  }

  void add_place(Bits& bits, Point point) const {
    if ((sizes_.x | sizes_.y | sizes_.z) < 1 << 24) {
      return bits.add_digits(point - low_, sizes_, place_bits_);
    }
    for (int axis = 0; axis < 3; ++axis) {
      bits.add(point[axis] - low_[axis], std::bit_width<std::uint32_t>(sizes_[axis]));
    }
  }

  std::string pack(Steps steps) const {
    Bits bits;
    for_each_group(steps, [&](const Point* group, std::size_t count, bool differs) {
      add_place(bits, group[count > 0 ? visited(0) : 0]);
      bits.add(differs, 1);
      // A remainder of 0 or 2 would make the following steps smaller or larger.
      if (differs) bits.add(3 * count + 1, 5);
      for (std::size_t k = 0; k < count; ++k) {
        bits.add_digits(steps.digits(group[visited(k)], group[visited(k + 1)]),
                        Point{1, 1, 1} * steps.size, steps.bits);
      }
    });
    return std::move(bits).take();
  }

  std::vector<Point> points_;
  Point low_, high_, sizes_{};
  int place_bits_ = 0;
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
    const bool fits = read_word(file) == frame_mark && read_word(file) == atoms_;
    file.ignore(8);
    const bool has_box = read_word(file) != 0;
    if (file && (!fits || has_box != periodic_)) frames::refuse_other_shape(path_);
    file.ignore(atoms_ > most_plain_atoms ? 68 : 36);
    file.seekg(atoms_ > most_plain_atoms ? (read_word(file) + 3LL) / 4 * 4 : 12 * atoms_,
               std::ios::cur);
  }

  std::vector<Point> on_grid(const std::vector<Vec3d>& positions) const {
    std::vector<Point> points(positions.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const double place = std::rint(positions[i][axis] * points_per_length);
        if (!(std::abs(place) < 1e9)) {
          throw OutputError(fmt::format("{}: cannot write: atom {} is too far away for XTC",
                                        path_.string(), i + 1));
        }
        points[i][axis] = static_cast<int>(place);
      }
    }
    return points;
  }

  void store(std::int64_t step, double time, const Frame& frame, const AtomValues&) override {
    Bits bits;
    const auto add_vector = [&](Vec3d vector) {
      for (int axis = 0; axis < 3; ++axis) bits.add_real(vector[axis]);
    };
    bits.add_word(frame_mark);
    bits.add_word(atoms_);
    bits.add_word(static_cast<std::uint32_t>(step));
    bits.add_real(time);
    const Box box = periodic_ ? frame.box.value() : Box{}.scaled(0);
    for (const Vec3d edge : {box.a, box.b, box.c}) add_vector(edge);
    bits.add_word(atoms_);
    if (atoms_ > most_plain_atoms) {
      Packer(on_grid(frame.positions)).write(bits);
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

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>

#include <fmt/core.h>

#include "roil/io/output/trajectory/appending_writer.hpp"
#include "roil/io/output/trajectory/formats.hpp"

// CHARMM's kind of DCD: Fortran records in the machine's byte order, each between two copies of its
// size. Frames have no times. The header has the first step, the steps between frames and the
// length of a step, which are known once there are two frames.
namespace roil::trajectory {
namespace {

constexpr double picoseconds_per_akma_time = 0.04888821;
/// A cell is stored as three lengths and three cosines. From version 22 on, CHARMM stores a
/// symmetric matrix in their place, and cpptraj goes by this number.
constexpr std::int32_t version_with_angles = 21;

struct DcdHeader {
  std::int32_t control_start = 84;
  std::array<char, 4> kind{'C', 'O', 'R', 'D'};
  std::int32_t frames = 0, first_step = 0, interval = 1, last_step = 0;
  std::array<std::int32_t, 5> unused_before{};
  float timestep = 1 / picoseconds_per_akma_time;
  std::int32_t has_cell = 0;
  std::array<std::int32_t, 8> unused_after{};
  std::int32_t charmm_version = version_with_angles, control_end = 84;

  std::int32_t title_start = 84, title_lines = 1;
  std::array<char, 80> title{};
  std::int32_t title_end = 84;

  std::int32_t atoms_start = 4, atoms = 0, atoms_end = 4;
};
static_assert(sizeof(DcdHeader) == 196);

template <class T>
std::string_view bytes_of(const T* values, std::size_t count) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

template <class Values>
void append_fortran_record(std::string& bytes, const Values& values) {
  const auto size = static_cast<std::int32_t>(values.size() * sizeof(values[0]));
  bytes.append(bytes_of(&size, 1));
  bytes.append(bytes_of(values.data(), values.size()));
  bytes.append(bytes_of(&size, 1));
}

/// The header counts steps in 32 bits, and a long run has more.
std::int32_t clamp_to_int32(double steps) {
  return static_cast<std::int32_t>(
      std::clamp<double>(std::rint(steps), 0, std::numeric_limits<std::int32_t>::max()));
}

class DcdWriter final : public AppendingWriter {
 public:
  DcdWriter(const std::filesystem::path& folder, const Topology& topology,
            const TrajectorySettings& settings, std::int64_t kept_frames)
      : AppendingWriter(folder / dcd_name),
        scale_(settings.is_reduced() ? 1 : 10),
        header_{.has_cell = settings.periodic,
                .atoms = static_cast<std::int32_t>(topology.atoms.size())} {
    open(kept_frames, offsetof(DcdHeader, title_start));
  }

  void sync() override {
    if (frames() > 0) write_header(frames());
    AppendingWriter::sync();
  }

 private:
  void skip_frame(std::istream& file) override {
    if (frames() == 0) read_existing_header(file);
    file.seekg((header_.has_cell != 0 ? 56 : 0) + 3 * (8 + 4LL * header_.atoms), std::ios::cur);
  }

  void read_existing_header(std::istream& file) {
    DcdHeader old;
    if (!file.read(reinterpret_cast<char*>(&old), sizeof old)) return;
    const std::string title(old.title.begin(), old.title.end());
    if (old.atoms != header_.atoms || old.has_cell != header_.has_cell ||
        std::sscanf(title.c_str(), "Written by Roil from step %lf, time %lf", &first_step_,
                    &first_time_) != 2) {
      frames::refuse_other_shape(path_);
    }
    header_ = old;
    header_.charmm_version = version_with_angles;
  }

  /// Sets the header's interval and time step from the steps and the time between frames. Readers
  /// compute a frame's time as its step times the time step.
  void set_frame_spacing(double steps, double time) {
    if (steps <= 0 || time <= 0) return;
    header_.interval = clamp_to_int32(steps);
    const double timestep = time / header_.interval;
    header_.timestep = static_cast<float>(timestep / picoseconds_per_akma_time);
    header_.first_step = clamp_to_int32(first_time_ / timestep);
  }

  void write_header(std::int64_t count) {
    header_.frames = static_cast<std::int32_t>(count);
    header_.last_step = clamp_to_int32(header_.first_step + (count - 1.0) * header_.interval);
    file_->overwrite(0, bytes_of(&header_, 1));
  }

  void store(std::int64_t step, double time, const Frame& frame, const AtomValues&) override {
    std::string bytes;
    if (frames() == 0) {
      first_step_ = static_cast<double>(step);
      first_time_ = time;
      set_frame_spacing(first_step_, time);
      header_.title.fill(' ');
      fmt::format_to_n(header_.title.begin(), header_.title.size(),
                       "Written by Roil from step {}, time {}", step, time);
      bytes = bytes_of(&header_, 1);
    }
    if (frames() == 1)
      set_frame_spacing(static_cast<double>(step) - first_step_, time - first_time_);

    if (header_.has_cell != 0) {
      const auto [a, b, c] = frame.box.value();
      const auto cosine = [](Vec3d u, Vec3d v) { return dot(u, v) / (norm(u) * norm(v)); };
      append_fortran_record(bytes, std::array{norm(a) * scale_, cosine(a, b), norm(b) * scale_,
                                              cosine(a, c), cosine(b, c), norm(c) * scale_});
    }
    std::vector<float> values(frame.positions.size());
    for (int axis = 0; axis < 3; ++axis) {
      std::transform(frame.positions.begin(), frame.positions.end(), values.begin(),
                     [&](Vec3d r) { return static_cast<float>(r[axis] * scale_); });
      append_fortran_record(bytes, values);
    }
    file_->append(bytes);
    write_header(frames() + 1);
  }

  double scale_;
  DcdHeader header_;
  double first_step_ = 0, first_time_ = 0;  ///< The title keeps them for a resume.
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_dcd(const std::filesystem::path& folder,
                                           const Topology& topology,
                                           const TrajectorySettings& settings,
                                           std::int64_t kept_frames) {
  return std::make_unique<DcdWriter>(folder, topology, settings, kept_frames);
}

}  // namespace roil::trajectory

#include <limits>

#include <fmt/core.h>

#include "roil/io/formats/xyz/writer.hpp"
#include "roil/io/output/trajectory/appending_writer.hpp"
#include "roil/io/output/trajectory/formats.hpp"

namespace roil::trajectory {
namespace {

class XyzWriter final : public AppendingWriter {
 public:
  XyzWriter(const std::filesystem::path& folder, const Topology& topology,
            const TrajectorySettings& settings, std::int64_t kept_frames)
      : AppendingWriter(folder / xyz_name),
        topology_{.atoms = topology.atoms, .type_names = topology.type_names},
        format_{.is_reduced = settings.is_reduced(),
                .periodic = settings.periodic_axes,
                .velocities = settings.velocities,
                .columns = settings.columns},
        periodic_(settings.periodic) {
    open(kept_frames);
  }

 private:
  void skip_frame(std::istream& file) override {
    std::string count, comment;
    if (!std::getline(std::getline(file, count), comment) || file.eof()) return;
    if (count != std::to_string(topology_.atoms.size()) ||
        comment.starts_with("Lattice") != periodic_ ||
        comment.find(format_.properties(false) + ' ') == std::string::npos) {
      frames::refuse_other_shape(path_);
    }
    format_.is_per_picosecond = comment.find(xyz::velocity_unit_key) == std::string::npos;
    for (std::size_t i = 0; i < topology_.atoms.size(); ++i) {
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
  }

  void store(std::int64_t step, double time, const Frame& frame,
             const AtomValues& values) override {
    file_->append(
        format_.text(topology_, frame, fmt::format("Step={} Time={:#.12g}", step, time), values));
  }

  Topology topology_;
  xyz::FrameFormat format_;
  bool periodic_;
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_xyz(const std::filesystem::path& folder,
                                           const Topology& topology,
                                           const TrajectorySettings& settings,
                                           std::int64_t kept_frames) {
  return std::make_unique<XyzWriter>(folder, topology, settings, kept_frames);
}

}  // namespace roil::trajectory

#include "roil/io/output/trajectory/formats.hpp"
#include "roil/io/output/trajectory/hdf5_layout.hpp"
#include "roil/io/output/trajectory/stored_writer.hpp"

namespace roil::trajectory {
namespace {

frames::Hdf5Layout stored_layout(const std::shared_ptr<const Layout>& layout) {
  frames::Hdf5Layout stored{step_path, time_path};
  for (const Series& series : layout->series()) stored.series.push_back(series.stored());
  stored.write_metadata = [layout](const hdf5::File& file,
                                   const std::vector<frames::Segment>& all) {
    layout->write_metadata(file, all);
  };
  return stored;
}

class Hdf5Writer final : public StoredWriter<frames::Hdf5Store> {
 public:
  Hdf5Writer(const std::filesystem::path& folder, const std::shared_ptr<const Layout>& layout,
             const TrajectorySettings& settings, std::uint64_t kept_frames)
      : StoredWriter(settings, {folder / trajectory_stem,
                                {frames::hdf5_ending, h5md_ending},
                                stored_layout(layout),
                                kept_frames}),
        layout_(layout) {}

 private:
  void store(const StoredFrame& frame) override {
    const std::vector<Series>& series = layout_->series();
    for (std::size_t i = 0; i < series.size(); ++i) store_.write(i, 0, series[i].values(frame));
    store_.commit(frame.step, frame.time);
  }

  std::shared_ptr<const Layout> layout_;
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_hdf5(const std::filesystem::path& folder,
                                            const Topology& topology,
                                            const TrajectorySettings& settings,
                                            std::int64_t kept_frames) {
  return std::make_unique<Hdf5Writer>(folder, std::make_shared<const Layout>(topology, settings),
                                      settings, kept_frames);
}

}  // namespace roil::trajectory

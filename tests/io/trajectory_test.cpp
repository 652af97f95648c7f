#include <random>
#include <thread>

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/disk.hpp"
#include "roil/io/output/hdf5/file.hpp"
#include "roil/io/output/trajectory/writer.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

/// Waters with one bond each, large enough that some tens of frames fill a part.
Topology waters(int count = 2000) {
  Topology topology;
  for (int i = 0; i < count; ++i) {
    topology.atoms.push_back({.name = "O", .element = 8, .residue = i});
    topology.atoms.push_back({.name = "H1", .type = 1, .element = 1, .residue = i});
    topology.atoms.push_back({.name = "H2", .type = 1, .element = 1, .residue = i});
    topology.residue_names.emplace_back("WAT");
    topology.connections.push_back({3 * i, 3 * i + 1});
  }
  return topology;
}

class Trajectory : public InEmptyFolder {
 protected:
  std::unique_ptr<TrajectoryWriter> open(std::int64_t kept_frames) const {
    return open_trajectory(folder, topology, settings, kept_frames);
  }

  /// Every value of a frame follows from its step, which is also its time.
  void append(TrajectoryWriter& writer, std::int64_t step) const {
    const auto mark = static_cast<double>(step);
    Frame frame;
    for (std::size_t i = 0; i < topology.atoms.size(); ++i) {
      frame.positions.push_back({mark, static_cast<double>(i), 1});
      frame.velocities.push_back({0, 0, -mark});
    }
    if (settings.periodic) frame.box = Box{{mark + 1, 0, 0}, {1, 4, 0}, {2, 3, 5}};
    writer.append(step, mark, frame);
    steps.resize(writer.frames() - 1);
    steps.push_back(step);
  }

  std::unique_ptr<TrajectoryWriter> write(std::int64_t kept, int count, std::int64_t step) const {
    auto writer = open(kept);
    for (int i = 0; i < count; ++i) append(*writer, step + i);
    writer->sync();
    return writer;
  }

  /// Checks the first frames against `steps`, through both the H5MD and the VTKHDF datasets.
  void expect_first_frames(const fs::path& path) const {
    const auto file = hdf5::File::open(path);
    const hdf5::Group particles = file.group("particles/trajectory");
    const std::uint64_t atoms = topology.atoms.size();
    ASSERT_EQ(particles.dataset("position/step").read_rows<std::int64_t>(0, steps.size()), steps);
    for (std::size_t k = 0; k < steps.size(); ++k) {
      const auto mark = static_cast<float>(steps[k]);
      const auto positions = particles.dataset("position/value").read_rows<float>(k, 1);
      ASSERT_THAT(std::span(positions).last(3), ElementsAre(mark, atoms - 1, 1)) << "frame " << k;
      ASSERT_EQ(file.dataset("VTKHDF/Points").read_rows<float>(k * atoms, atoms), positions);
      ASSERT_EQ(particles.dataset("velocity/value").read_rows<float>(k, 1).back(), -mark);
      ASSERT_THAT(file.dataset("VTKHDF/FieldData/box").read_rows<float>(3 * k, 3),
                  ElementsAre(mark + 1, 0, 0, 1, 4, 0, 2, 3, 5));
    }
  }

  void expect_frames(const fs::path& path) const {
    EXPECT_EQ(hdf5::File::open(path).group("VTKHDF/Steps").integer("NSteps"), steps.size());
    expect_first_frames(path);
  }

  void expect_finished() const {
    EXPECT_THAT(listing(), ElementsAre("trajectory.h5md", "trajectory.vtkhdf"));
    EXPECT_TRUE(fs::equivalent(h5md(), folder / "trajectory.vtkhdf"));
    expect_frames(h5md());
  }

  fs::path h5md() const { return folder / "trajectory.h5md"; }

  Topology topology = waters();
  TrajectorySettings settings{.length = {"nm"}, .time = {"ps"}, .velocities = true};
  mutable std::vector<std::int64_t> steps;
};

TEST_F(Trajectory, IsReadableWhileItGrows) {
  const auto writer = open_trajectory(folder / "run", topology, settings, 0);
  // A copy is read, since one process can't have a part open both with and without locking.
  const auto expect_frames_in_copy = [&](const std::string& name) {
    fs::copy(folder / "run", folder / name, fs::copy_options::recursive);
    expect_frames(folder / name / "trajectory.h5md");
  };
  append(*writer, 0);
  expect_frames_in_copy("early");
  for (int step = 1; step < 100; ++step) append(*writer, step);
  writer->sync();
  expect_frames_in_copy("late");
  EXPECT_GT(std::distance(fs::directory_iterator(folder / "run/trajectory.parts"), {}), 1);
}

TEST_F(Trajectory, FinishedOpensAloneUnderAnyName) {
  write(0, 70, std::int64_t{1} << 22)->finish();
  expect_finished();
  EXPECT_NEAR(fs::file_size(h5md()) / 70.0 / trajectory_frame_bytes(topology, settings), 1, 0.05);
  fs::create_directory(folder / "elsewhere");
  fs::copy(h5md(), folder / "elsewhere/renamed.h5");
  WrittenFiles(folder).remove_all();
  EXPECT_THAT(listing(), ElementsAre("elsewhere"));
  expect_frames(folder / "elsewhere/renamed.h5");
}

TEST_F(Trajectory, RollsBackToAnyFrame) {
  write(0, 70, 0);
  for (const int kept : {70, 60, 58, 29, 28, 1, 0}) {
    write(kept, 3, 1000 * kept);
    expect_frames(h5md());
  }
  open(2)->finish();
  steps.resize(2);
  expect_finished();
}

TEST_F(Trajectory, FinishedIsExtendedWithoutBeingChanged) {
  write(0, 5, 0)->finish();
  const fs::path backup = folder / "backup";
  fs::create_hard_link(h5md(), backup);
  const std::string before = read_text(backup);
  open(5)->finish();
  EXPECT_TRUE(fs::equivalent(h5md(), backup));

  write(3, 4, 100);
  expect_frames(h5md());
  write(6, 2, 200)->finish();
  EXPECT_TRUE(read_text(backup) == before);
  fs::remove(backup);
  expect_finished();
}

TEST_F(Trajectory, WithNoFramesLeavesNoFile) {
  write(0, 2, 0)->finish();
  open(0)->finish();
  EXPECT_THAT(listing(), testing::IsEmpty());
}

TEST_F(Trajectory, KilledAtAnyInstantKeepsItsSyncedFrames) {
  topology = waters(20);
  auto* synced = static_cast<volatile std::int64_t*>(mmap(
      nullptr, sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  *synced = write(0, 1, 0)->frames();
  std::minstd_rand random(1);
  for (int round = 0; round < 40; ++round) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    for (int cycle = 0; child == 0; ++cycle) {
      if (cycle == 1000) _exit(0);
      const auto writer = write(*synced, 2, *synced);
      *synced = writer->frames();
      writer->finish();
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 50000));
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    while (std::ssize(steps) < *synced) steps.push_back(std::ssize(steps));
    expect_first_frames(h5md());
    expect_first_frames(folder / "trajectory.vtkhdf");
  }
  open(*synced)->finish();
  expect_finished();
}

TEST_F(Trajectory, ResumesAfterAFullDisk) {
  auto writer = write(0, 20, 0);
  {
    const FileSizeLimit limit(1000000);
    EXPECT_THAT([&] { append(*writer, 20); },
                ThrowsMessage<OutputError>(HasSubstr(".h5: cannot write: File too large")));
    writer.reset();
  }
  writer = write(20, 1, 20);
  {
    const FileSizeLimit limit(1000000);
    EXPECT_THROW(writer->finish(), OutputError);
  }
  expect_frames(h5md());
  open(21)->finish();
  expect_finished();
}

TEST_F(Trajectory, IsInTheUnitsAskedFor) {
  settings.length = {"Angstrom", 10};
  settings.time = {"fs", 1000};
  write(0, 1, 2)->finish();
  const hdf5::Group particles = hdf5::File::open(h5md()).group("particles/trajectory");
  EXPECT_THAT(particles.dataset("position/time").read<double>(), ElementsAre(2000));
  EXPECT_EQ(particles.dataset("position/value").read<float>().front(), 20);
  EXPECT_EQ(particles.dataset("box/edges/value").read<float>().front(), 30);
  EXPECT_FLOAT_EQ(particles.dataset("velocity/value").read<float>().back(), -0.02F);
}

class EachFormat : public Trajectory, public testing::WithParamInterface<TrajectoryFormat> {
  void SetUp() override {
    Trajectory::SetUp();
    settings.format = GetParam();
    if (is_available(GetParam())) return;
    EXPECT_THAT([&] { open(0); }, ThrowsMessage<InputError>(HasSubstr("ROIL_VTK")));
    GTEST_SKIP() << "built without VTK";
  }
};
INSTANTIATE_TEST_SUITE_P(Trajectory, EachFormat,
                         testing::Values(TrajectoryFormat::hdf5, TrajectoryFormat::vtk_xml));

TEST_P(EachFormat, RefusesToResumeSomethingElse) {
  const auto expect_refusal = [&](std::int64_t kept, const std::string& reason) {
    EXPECT_THAT([&] { open(kept); }, ThrowsMessage<InputError>(HasSubstr(reason)));
  };
  expect_refusal(1, "it has 0 frames");
  write(0, 3, 0);
  expect_refusal(4, "it has 3 frames, and the checkpoint counts 4");
  for (bool* setting : {&settings.velocities, &settings.periodic}) {
    *setting = false;
    expect_refusal(3, "don't match");
    *setting = true;
  }
  topology = waters(5);
  expect_refusal(3, "don't match");
  topology = waters();
  EXPECT_EQ(open(3)->frames(), 3);
}

TEST_P(EachFormat, KnowsItsFiles) {
  write(0, 2, 0);
  std::set<std::string> names;
  for (const fs::path path : trajectory_files(settings.format)) names.insert(*path.begin());
  EXPECT_EQ(names, listing());
}

TEST_P(EachFormat, ReportsAFailedWrite) {
  const auto writer = open(0);
  const FileSizeLimit limit(1000);
  EXPECT_THAT([&] { append(*writer, 0); }, ThrowsMessage<OutputError>(HasSubstr("File too large")));
}

TEST_F(Trajectory, InVtkXmlRollsBack) {
  settings.format = TrajectoryFormat::vtk_xml;
  if (!is_available(settings.format)) GTEST_SKIP() << "built without VTK";
  write(0, 4, 10)->finish();
  write(2, 1, 70)->finish();
  const std::string index = read_text(folder / "trajectory.pvd");
  EXPECT_THAT(index, HasSubstr(R"(timestep="11" file="trajectory.frames/000000001.vtp")"));
  EXPECT_THAT(index, HasSubstr(R"(timestep="70" file="trajectory.frames/000000002.vtp")"));
  EXPECT_THAT(index, Not(HasSubstr("000000003")));
  EXPECT_FALSE(fs::exists(folder / "trajectory.frames/000000003.vtp"));
  const double bytes = fs::file_size(folder / "trajectory.frames/000000002.vtp");
  EXPECT_NEAR(bytes / trajectory_frame_bytes(topology, settings), 1, 0.05);
}

}  // namespace
}  // namespace roil

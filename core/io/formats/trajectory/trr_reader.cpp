// TRR, GROMACS's trajectory in single or double precision. Each frame starts with the sizes of its
// parts, and need not have positions.

#include <array>
#include <utility>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/model/errors.hpp"

namespace roil::trajectory {

void read_trr_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  constexpr std::int32_t magic = 1993;
  enum Part { box = 2, virial, pressure, positions = 7, velocities, forces, part_count };
  for (BinaryInput file(input.path); !file.at_end();) {
    if (file.integer() != magic) throw InputError("is damaged");
    file.bytes(20);  // The format's name.
    std::array<std::uint64_t, part_count> sizes{};
    for (std::uint64_t& size : sizes) size = static_cast<std::uint32_t>(file.integer());
    require_atoms(input, file.integer());
    const std::uint64_t numbers = 3 * input.atoms;
    const std::uint64_t real_size =
        sizes[box] > 0 ? sizes[box] / 9
                       : (sizes[positions] | sizes[velocities] | sizes[forces]) / numbers;
    if (real_size != 4 && real_size != 8) throw InputError("is damaged");

    TrajectoryFrame read;
    read.step = static_cast<std::uint32_t>(file.integer());
    file.integer();  // The number of energy terms.
    read.time = file.reals(2, real_size).front();
    if (sizes[box] > 0) set_edges(to_vectors(file.reals(9, real_size), 1), read.frame);
    file.bytes(sizes[virial] + sizes[pressure]);
    if (sizes[positions] > 0) read.frame.positions = to_vectors(file.reals(numbers, real_size), 1);
    file.bytes(sizes[velocities] + sizes[forces]);
    if (sizes[positions] > 0) visit(std::move(read));
  }
}

}  // namespace roil::trajectory

#include "roil/io/output/trajectory/appending_writer.hpp"

#include "roil/io/output/trajectory/formats.hpp"

namespace roil::trajectory {

void AppendingWriter::open(std::int64_t kept_frames, std::int64_t header_bytes) {
  std::ifstream old(path_, std::ios::binary | std::ios::ate);
  const std::int64_t size = old.tellg();
  old.seekg(0);
  std::int64_t end = 0;
  for (; frames_ < kept_frames; ++frames_) {
    skip_frame(old);
    end = old.tellg();
    if (end < 0 || end > size) frames::refuse_too_few(path_, frames_, kept_frames);
  }
  file_.emplace(path_, end, header_bytes);
}

void AppendingWriter::append(std::int64_t step, double time, const Frame& frame,
                             const AtomValues& values) {
  store(step, time, frame, values);
  ++frames_;
}

}  // namespace roil::trajectory

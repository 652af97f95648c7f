#include "roil/io/output/frames/store.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/errors.hpp"

namespace roil::frames {
namespace {

using Clock = std::chrono::steady_clock;

// Writing the index takes longer as frames are added. Waiting 50 times as long as the last one took
// keeps indexing below 2% of a run's time.
constexpr Clock::duration min_wait = std::chrono::seconds(2);
constexpr int wait_per_cost = 50;

}  // namespace

void Store::begin_writing() {
  if (has_begun_) return;
  drop_later_frames();
  has_begun_ = true;
}

void Store::add(double time) {
  times_.push_back(time);
  unpublished_ = true;
  if (Clock::now() >= next_index_) publish();
}

void Store::sync() {
  begin_writing();
  sync_stored();
  if (unpublished_) publish();
}

void Store::publish() {
  const auto start = Clock::now();
  write_index();
  unpublished_ = false;
  const auto end = Clock::now();
  next_index_ = end + std::max(min_wait, wait_per_cost * (end - start));
}

void refuse_resume(const std::filesystem::path& path, const std::string& reason) {
  throw InputError(fmt::format("{}: cannot resume this output: {}", path.string(), reason));
}

void refuse_other_shape(const std::filesystem::path& path) {
  refuse_resume(path, "its size, its arrays or its box don't match this run");
}

void refuse_too_few(const std::filesystem::path& path, std::int64_t found, std::int64_t kept) {
  refuse_resume(path, fmt::format("it has {} frames, and the checkpoint counts {}", found, kept));
}

}  // namespace roil::frames

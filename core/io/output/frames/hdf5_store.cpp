#include "roil/io/output/frames/hdf5_store.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <unistd.h>

#include "roil/io/output/files/durable_file.hpp"
#include "roil/io/output/files/written_files.hpp"

// While a run lasts, its frames are in parts, each named after the number of its first frame, and
// the public paths hold an index that refers to them. Finishing copies the parts into one file,
// which replaces the index before the parts are deleted. To extend a run, that file becomes the
// first part. So at any instant the frames are either in a finished file or, if there is none, in
// the parts; a resume never needs the index.

namespace roil::frames {
namespace {

namespace fs = std::filesystem;

/// The attribute that counts the complete frames of a part or a finished file. An index lacks it.
constexpr const char* frames_attribute = "frames";

// Each part is as large as all before it, within these limits. That keeps them few, since a reader
// holds them all open, without reserving much for a short run.
constexpr std::uint64_t min_part_bytes = 4ULL << 20;
constexpr std::uint64_t max_part_bytes = 8ULL << 30;
constexpr std::uint64_t values_per_copy = 1ULL << 20;

/// Atomically makes `path` a hard link to `target`, or a copy on file systems without links, such
/// as exFAT.
void link_into_place(const fs::path& path, const fs::path& target) {
  replace_file(path, [&](const fs::path& draft) {
    std::error_code no_link;
    fs::create_hard_link(target, draft, no_link);
    if (no_link) fs::copy_file(target, draft);
  });
}

/// A part changes in place, so the folder's record identifies it only by HDF5's magic number.
hdf5::File open_for_frames(const fs::path& path) {
  constexpr std::string_view signature = "\211HDF\r\n\032\n";
  FileClaim(path).record_growth(signature, 0, signature);
  return hdf5::File::open(path, hdf5::File::Access::update);
}

/// The number of frames in a finished file. An index, a part or an unreadable file gives nothing.
std::optional<std::uint64_t> finished_frames(const fs::path& path) {
  try {
    const auto file = hdf5::File::open(path);
    if (!file.contains("VTKHDF")) return std::nullopt;
    return file.integer(frames_attribute);
  } catch (const hdf5::Error&) {
    return std::nullopt;
  }
}

/// Whether `file` has exactly the layout's series, with the same shapes.
bool matches_run(const Hdf5Layout& layout, const hdf5::File& file) {
  const std::uint64_t capacity = file.dataset(layout.step_path).shape().at(0);
  std::size_t found = 0;
  for (const std::string& name : file.dataset_names()) {
    found += name.ends_with("/value") && !name.starts_with("VTKHDF/");
  }
  return found == layout.series.size() &&
         std::all_of(layout.series.begin(), layout.series.end(), [&](const Series& series) {
           return file.contains(series.path) &&
                  file.dataset(series.path).shape() == series.shape(capacity);
         });
}

void reserve(const Hdf5Layout& layout, const hdf5::File& file, std::uint64_t capacity) {
  file.reserve<std::int64_t>(layout.step_path, {capacity});
  file.reserve<double>(layout.time_path, {capacity});
  for (const Series& series : layout.series) {
    file.reserve<float>(series.path, series.shape(capacity));
  }
}

void replace_hdf5(const fs::path& path, const std::function<void(const hdf5::File&)>& fill) {
  replace_file(path, [&](const fs::path& unfinished) {
    auto file = hdf5::File::create(unfinished);
    fill(file);
    file.close();
  });
}

}  // namespace

std::uint64_t total_frames(const std::vector<Segment>& segments) {
  std::uint64_t frames = 0;
  for (const Segment& segment : segments) frames += segment.frames;
  return frames;
}

std::uint64_t Series::size() const {
  return std::accumulate(frame_shape.begin(), frame_shape.end(), std::uint64_t{1},
                         std::multiplies());
}

hdf5::Shape Series::shape(std::uint64_t frames) const {
  hdf5::Shape axes = frame_shape;
  axes.insert(axes.begin(), frames);
  return axes;
}

std::vector<hdf5::Source> Series::sources(const std::vector<Segment>& segments) const {
  std::vector<hdf5::Source> result;
  result.reserve(segments.size());
  for (const auto& [file, frames] : segments) result.push_back({file, path, shape(frames)});
  return result;
}

Hdf5Store::Part::Part(const fs::path& path, const Hdf5Layout& layout)
    : path(path),
      file(open_for_frames(path)),
      steps(file.dataset(layout.step_path)),
      times(file.dataset(layout.time_path)),
      capacity(steps.shape().at(0)) {
  series.reserve(layout.series.size());
  for (const Series& each : layout.series) series.push_back(file.dataset(each.path));
}

Hdf5Store::Hdf5Store(const fs::path& stem, const std::vector<std::string>& endings,
                     Hdf5Layout layout, std::uint64_t kept_frames)
    : folder_(stem.parent_path()),
      parts_folder_(with_ending(stem, hdf5_folder_ending)),
      layout_(std::move(layout)) {
  for (const std::string& ending : endings) public_paths_.push_back(with_ending(stem, ending));
  const auto finished = std::find_if(public_paths_.begin(), public_paths_.end(), finished_frames);
  if (finished != public_paths_.end()) finished_ = *finished;
  if (!finished_) {
    load_kept_parts(kept_frames);
  } else if (kept_frames > 0) {
    load_kept_frames(*finished_, kept_frames);
  }
  if (steps_.size() < kept_frames) refuse_too_few(public_paths_[0], frames(), kept_frames);
}

void Hdf5Store::drop_later_frames() {
  with_output_errors(parts_folder_, [&] {
    if (finished_) {
      discard_parts(*finished_);
      link_into_place(part_path(0), *finished_);
    }
    write_index();
    remove_unused_parts();
    // A finished file is never written to, since the user may hold other links to it.
    if (!segments_.empty() && !finished_frames(folder_ / segments_.back().file)) {
      part_.emplace(folder_ / segments_.back().file, layout_);
    }
  });
}

void Hdf5Store::write(std::size_t series, std::uint64_t first, std::span<const float> values) {
  begin_writing();
  if (!part_ || segments_.back().frames == part_->capacity) start_part();
  const std::uint64_t start = segments_.back().frames * layout_.series[series].size();
  with_output_errors(part_->path,
                     [&] { part_->series[series].write_values(start + first, values); });
}

void Hdf5Store::commit(std::int64_t step, double time) {
  const std::uint64_t row = segments_.back().frames;
  with_output_errors(part_->path, [&] {
    part_->steps.write_values<std::int64_t>(row, {&step, 1});
    part_->times.write_values<double>(row, {&time, 1});
    // Values are not buffered, so they reach the file before the count that declares them complete.
    part_->file.set_integer(frames_attribute, static_cast<std::int64_t>(row + 1));
    part_->file.flush();
  });
  ++segments_.back().frames;
  steps_.push_back(step);
  add(time);
}

void Hdf5Store::finish() {
  sync();  // Should the copy fail for lack of room, the index has every frame.
  part_.reset();
  if (segments_.size() == 1 && finished_frames(part_path(0)) == steps_.size()) {
    for (const fs::path& name : public_paths_) link_into_place(name, part_path(0));
  } else if (!segments_.empty()) {
    replace_public_files([&](const hdf5::File& file) { merge_parts(file); });
  }
  with_output_errors(parts_folder_, [&] { remove_parts(); });
}

std::string Hdf5Store::part_name(std::uint64_t first_frame) const {
  return fmt::format("{}/{:09}.h5", parts_folder_.filename().string(), first_frame);
}

fs::path Hdf5Store::part_path(std::uint64_t first_frame) const {
  return folder_ / part_name(first_frame);
}

/// Adopts the file at `path` as the next segment, with at most `most` of its frames.
void Hdf5Store::load_kept_frames(const fs::path& path, std::uint64_t most) {
  try {
    const auto file = hdf5::File::open(path);
    if (!matches_run(layout_, file)) refuse_other_shape(path);
    const auto count = std::min<std::uint64_t>(most, file.integer(frames_attribute).value_or(0));
    const auto steps = file.dataset(layout_.step_path).read_values<std::int64_t>(0, count);
    const auto times = file.dataset(layout_.time_path).read_values<double>(0, count);
    segments_.push_back({part_name(steps_.size()), count});
    steps_.insert(steps_.end(), steps.begin(), steps.end());
    times_.insert(times_.end(), times.begin(), times.end());
  } catch (const hdf5::Error& error) {
    refuse_resume(path, error.what());
  }
}

void Hdf5Store::load_kept_parts(std::uint64_t kept_frames) {
  // A part ends where the next begins, though it may hold more frames from before a resume.
  std::vector<std::uint64_t> bounds{kept_frames};
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(parts_folder_, no_folder)) {
    const std::uint64_t first = std::strtoull(entry.path().filename().c_str(), nullptr, 10);
    if (first < kept_frames && entry.path() == part_path(first)) bounds.push_back(first);
  }
  std::sort(bounds.begin(), bounds.end());
  for (std::size_t i = 0; i + 1 < bounds.size() && bounds[i] == steps_.size(); ++i) {
    load_kept_frames(part_path(bounds[i]), bounds[i + 1] - bounds[i]);
  }
}

/// Deletes the parts. A kill may have left an index at one of the public paths, so all are first
/// linked to the finished file.
void Hdf5Store::discard_parts(const fs::path& finished) const {
  for (const fs::path& name : public_paths_) {
    std::error_code missing;
    if (!fs::equivalent(name, finished, missing)) link_into_place(name, finished);
  }
  remove_parts();
}

void Hdf5Store::remove_parts() const {
  WrittenFiles(parts_folder_).remove_all();
  ::rmdir(parts_folder_.c_str());  // It stays if a user has put a file there.
}

void Hdf5Store::remove_unused_parts() const {
  const WrittenFiles parts(parts_folder_);
  for (const fs::path& path : parts.files()) {
    const auto is_this = [&](const Segment& used) { return path == folder_ / used.file; };
    if (std::ranges::none_of(segments_, is_this) && parts.origin(path.filename()) == Origin::roil) {
      fs::remove(path);
    }
  }
}

void Hdf5Store::start_part() {
  sync_stored();
  std::uint64_t frame_bytes = sizeof(std::int64_t) + sizeof(double);
  for (const Series& series : layout_.series) frame_bytes += series.size() * sizeof(float);
  const std::uint64_t bytes =
      std::clamp(steps_.size() * frame_bytes, min_part_bytes, max_part_bytes);
  const fs::path path = part_path(steps_.size());
  replace_hdf5(path, [&](const hdf5::File& file) {
    file.set_integer(frames_attribute, 0);
    reserve(layout_, file, std::max<std::uint64_t>(1, bytes / frame_bytes));
  });
  with_output_errors(path, [&] { part_.emplace(path, layout_); });
  segments_.push_back({part_name(steps_.size()), 0});
}

void Hdf5Store::sync_stored() {
  if (part_) sync_to_disk(part_->path);
}

void Hdf5Store::write_index() {
  if (steps_.empty()) {
    for (const fs::path& name : public_paths_) remove_written(name);
    return;
  }
  // A part has no frame yet if its first one failed halfway.
  std::vector<Segment> filled = segments_;
  if (filled.back().frames == 0) filled.pop_back();
  replace_public_files([&](const hdf5::File& file) {
    file.write(layout_.step_path, steps_);
    file.write(layout_.time_path, times_);
    for (const Series& series : layout_.series) {
      file.concatenate(series.path, series.shape(steps_.size()), series.sources(filled));
    }
    layout_.write_metadata(file, filled);
  });
}

/// Copies the frames of all parts into `file`.
void Hdf5Store::merge_parts(const hdf5::File& file) const {
  file.set_integer(frames_attribute, frames());
  reserve(layout_, file, steps_.size());
  file.dataset(layout_.step_path).write_values<std::int64_t>(0, steps_);
  file.dataset(layout_.time_path).write_values<double>(0, times_);
  std::uint64_t first_frame = 0;
  for (const Segment& segment : segments_) {
    const auto part = hdf5::File::open(folder_ / segment.file);
    for (const Series& series : layout_.series) {
      const hdf5::Dataset from = part.dataset(series.path), to = file.dataset(series.path);
      const std::uint64_t start = first_frame * series.size(), all = segment.frames * series.size();
      for (std::uint64_t done = 0; done < all; done += values_per_copy) {
        const std::uint64_t count = std::min(values_per_copy, all - done);
        to.write_values<float>(start + done, from.read_values<float>(done, count));
      }
    }
    first_frame += segment.frames;
  }
  layout_.write_metadata(file, {{".", steps_.size()}});
}

void Hdf5Store::replace_public_files(const std::function<void(const hdf5::File&)>& fill) const {
  replace_hdf5(public_paths_[0], fill);
  for (std::size_t i = 1; i < public_paths_.size(); ++i)
    link_into_place(public_paths_[i], public_paths_[0]);
}

}  // namespace roil::frames

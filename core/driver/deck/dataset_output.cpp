#include "roil/driver/deck/dataset_output.hpp"

#include "roil/driver/time/clock.hpp"

namespace roil::driver {
namespace {

class DatasetOutput : public Output {
 public:
  DatasetOutput(std::string stem, const frames::Contents& contents,
                std::function<frames::Values(std::int64_t)> read)
      : stem_(std::move(stem)), contents_(contents), read_(std::move(read)) {}

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    writer_ = frames::open_dataset(folder / stem_, contents_, kept);
  }

  std::function<void()> capture(std::int64_t step, double time) override {
    const std::int64_t first = next_;
    frames::Values values = read_(first);
    require_finite(values, contents_.arrays, step);
    next_ += std::ssize(values[0]) / contents_.arrays[0].components;
    if (next_ == contents_.items()) next_ = 0;
    return [this, step, time, first, values = std::move(values), is_last = !has_more()] {
      writer_->write(first, values);
      if (is_last) writer_->commit(step, round_for_output(time));
    };
  }

  bool has_more() const override { return next_ > 0; }
  void sync() override { writer_->sync(); }
  void finish() override { writer_->finish(); }

 private:
  std::string stem_;
  const frames::Contents& contents_;
  std::function<frames::Values(std::int64_t)> read_;
  std::unique_ptr<frames::DatasetWriter> writer_;
  std::int64_t next_ = 0;  ///< The first item of the next piece.
};

}  // namespace

deck::Key format_key() {
  return deck::choice("format", {"hdf5", "vtk-xml"}, "the kind of files")
      .about("`vtk-xml` is for ParaView 5.11 and older.")
      .by_default("hdf5");
}

frames::Format read_format(const deck::Value& format) {
  const auto chosen = format.pick<frames::Format>(
      {{"hdf5", frames::Format::hdf5}, {"vtk-xml", frames::Format::vtk_xml}});
  format.blame([&] { frames::require_format(chosen); });
  return chosen;
}

std::unique_ptr<Output> make_dataset_output(std::string stem, const frames::Contents& contents,
                                            std::function<frames::Values(std::int64_t)> read) {
  return std::make_unique<DatasetOutput>(std::move(stem), contents, std::move(read));
}

}  // namespace roil::driver

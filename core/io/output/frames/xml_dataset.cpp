#include "roil/io/output/frames/dataset.hpp"

#if ROIL_HAS_VTK

#include <algorithm>

#include <vtkCellData.h>
#include <vtkFloatArray.h>
#include <vtkImageData.h>
#include <vtkIntArray.h>
#include <vtkPointData.h>
#include <vtkPoints.h>

#include "roil/io/output/frames/xml_store.hpp"

namespace roil::frames {
namespace {

vtkSmartPointer<vtkDataSet> make_geometry(const Image& image) {
  auto data = vtkSmartPointer<vtkImageData>::New();
  data->SetExtent(0, image.cells.x, 0, image.cells.y, 0, image.cells.z);
  data->SetOrigin(image.corner.x, image.corner.y, image.corner.z);
  data->SetSpacing(image.spacing.x, image.spacing.y, image.spacing.z);
  return data;
}

vtkSmartPointer<vtkDataSet> make_geometry(const PolyData& poly) {
  vtkSmartPointer<vtkPolyData> data = make_poly_cells(poly.count, {}, poly.triangles);
  data->GetPoints()->SetData(make_array<vtkFloatArray>("Points", poly.points, 3));
  for (const auto& [name, values] : poly.labels) {
    data->GetPointData()->AddArray(make_array<vtkIntArray>(name, values));
  }
  return data;
}

/// VTK writes a whole file at once, so this collects the pieces of a frame in memory.
class XmlDataset final : public DatasetWriter {
 public:
  XmlDataset(const std::filesystem::path& stem, const Contents& contents, std::int64_t kept_frames)
      : poly_(std::get_if<PolyData>(&contents.geometry)),
        frame_(poly_ ? make_geometry(*poly_) : make_geometry(std::get<Image>(contents.geometry))),
        store_(stem, poly_ ? ".vtp" : ".vti", kept_frames, [&](vtkDataSet& last) {
          return (poly_ ? last.GetNumberOfPoints() : last.GetNumberOfCells()) == contents.items();
        }) {
    for (const auto& [name, components] : contents.arrays) {
      const auto array = make_array<vtkFloatArray>(name, std::vector<float>(), components);
      array->SetNumberOfTuples(contents.items());
      if (!poly_) {
        frame_->GetCellData()->AddArray(array);
      } else if (poly_->moves() && arrays_.empty()) {
        vtkPolyData::SafeDownCast(frame_)->GetPoints()->SetData(array);
      } else {
        frame_->GetPointData()->AddArray(array);
      }
      arrays_.push_back(array);
    }
  }

  void write(std::int64_t first, const Values& values) override {
    for (std::size_t i = 0; i < values.size(); ++i) {
      vtkFloatArray& array = *arrays_[i];
      std::copy(values[i].begin(), values[i].end(),
                array.GetPointer(first * array.GetNumberOfComponents()));
      array.Modified();
    }
  }

  void commit(std::int64_t step, double time) override { store_.append(step, time, *frame_); }
  void sync() override { store_.sync(); }
  void finish() override { store_.finish(); }

 private:
  const PolyData* poly_;  ///< Null for an image.
  vtkSmartPointer<vtkDataSet> frame_;
  std::vector<vtkSmartPointer<vtkFloatArray>> arrays_;
  XmlStore store_;
};

}  // namespace

std::unique_ptr<DatasetWriter> open_xml_dataset(const std::filesystem::path& stem,
                                                const Contents& contents,
                                                std::int64_t kept_frames) {
  return std::make_unique<XmlDataset>(stem, contents, kept_frames);
}

}  // namespace roil::frames

#endif

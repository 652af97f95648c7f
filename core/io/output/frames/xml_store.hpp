#pragma once

// Frames as VTK XML files. Include this only in builds with VTK.

#include <functional>

#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

#include "roil/io/output/frames/store.hpp"

namespace roil::frames {

template <class VtkArray, class T>
vtkSmartPointer<VtkArray> make_array(const std::string& name, const std::vector<T>& values,
                                     int components = 1) {
  auto array = vtkSmartPointer<VtkArray>::New();
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  array->SetNumberOfValues(static_cast<vtkIdType>(values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) array->SetValue(i, values[i]);
  return array;
}

/// Makes the same cells as `write_poly_cells`. The caller sets the points' positions.
vtkSmartPointer<vtkPolyData> make_poly_cells(std::uint64_t points,
                                             const std::vector<std::int32_t>& lines,
                                             const std::vector<std::int32_t>& triangles);

/// A .pvd file that lists a VTK XML file for each frame.
class XmlStore : public Store {
 public:
  /// Opens the output at `stem`, to continue after its first `kept_frames`. `ending` is the
  /// extension of a frame's file, such as ".vti". Throws InputError if frames are missing, or if
  /// `matches_run` rejects the last kept one.
  XmlStore(const std::filesystem::path& stem, std::string ending, std::int64_t kept_frames,
           const std::function<bool(vtkDataSet&)>& matches_run);

  void append(std::int64_t step, double time, vtkDataSet& frame);

 private:
  std::string frame_name(std::int64_t frame) const;
  std::filesystem::path frame_path(std::int64_t frame) const;
  void load_kept_frames(std::int64_t kept_frames,
                        const std::function<bool(vtkDataSet&)>& matches_run);
  void drop_later_frames() override;
  void sync_stored() override;
  void write_index() override;

  std::filesystem::path index_, folder_;
  std::string ending_;
  std::int64_t synced_frames_;
};

}  // namespace roil::frames

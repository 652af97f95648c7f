#include "roil/io/output/trajectory/formats.hpp"

#if ROIL_HAS_VTK

#include <algorithm>

#include <vtkFloatArray.h>
#include <vtkIntArray.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkStringArray.h>

#include "roil/io/output/frames/xml_store.hpp"
#include "roil/io/output/trajectory/stored_writer.hpp"

namespace roil::trajectory {
namespace {

using frames::make_array;

/// The cells and labels, to which each frame adds its own arrays.
vtkSmartPointer<vtkPolyData> make_molecules(const Labels& labels) {
  vtkSmartPointer<vtkPolyData> molecules = frames::make_poly_cells(labels.atoms, labels.bonds, {});
  for (const auto& [name, values] : labels.per_atom) {
    molecules->GetPointData()->AddArray(make_array<vtkIntArray>(name, values));
  }
  for (const auto& [name, list] : labels.name_lists) {
    molecules->GetFieldData()->AddArray(make_array<vtkStringArray>(name, list));
  }
  return molecules;
}

bool matches_run(vtkDataSet& frame, const Topology& topology, const TrajectorySettings& settings) {
  const auto is_missing = [&](const AtomColumn& column) {
    return frame.GetPointData()->HasArray(column.name.c_str()) == 0;
  };
  return frame.GetNumberOfPoints() == std::ssize(topology.atoms) &&
         std::none_of(settings.columns.begin(), settings.columns.end(), is_missing) &&
         (frame.GetPointData()->HasArray("velocity") != 0) == settings.velocities &&
         (frame.GetFieldData()->HasArray("box") != 0) == settings.periodic;
}

class VtkXmlWriter final : public StoredWriter<frames::XmlStore> {
 public:
  VtkXmlWriter(const std::filesystem::path& folder, const Topology& topology,
               const TrajectorySettings& settings, std::int64_t kept_frames)
      : StoredWriter(settings,
                     {folder / trajectory_stem, ".vtp", kept_frames,
                      [&](vtkDataSet& last) { return matches_run(last, topology, settings); }}),
        molecules_(make_molecules(Labels(topology))) {}

 private:
  void store(const StoredFrame& frame) override {
    molecules_->GetPoints()->SetData(make_array<vtkFloatArray>("Points", frame.positions, 3));
    if (settings_.velocities) {
      molecules_->GetPointData()->AddArray(
          make_array<vtkFloatArray>("velocity", frame.velocities, 3));
    }
    for (std::size_t c = 0; c < frame.columns.size(); ++c) {
      const AtomColumn& column = settings_.columns[c];
      molecules_->GetPointData()->AddArray(
          make_array<vtkFloatArray>(column.name, frame.columns[c], column.components));
    }
    if (settings_.periodic) {
      molecules_->GetFieldData()->AddArray(make_array<vtkFloatArray>("box", frame.box, 3));
    }
    store_.append(frame.step, frame.time, *molecules_);
  }

  vtkSmartPointer<vtkPolyData> molecules_;
};

}  // namespace

std::unique_ptr<TrajectoryWriter> open_vtk_xml(const std::filesystem::path& folder,
                                               const Topology& topology,
                                               const TrajectorySettings& settings,
                                               std::int64_t kept_frames) {
  return std::make_unique<VtkXmlWriter>(folder, topology, settings, kept_frames);
}

}  // namespace roil::trajectory

#endif

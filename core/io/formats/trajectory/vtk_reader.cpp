// Roil's trajectory in VTK XML: a .pvd file that lists a .vtp file for each frame. These state no
// units, so they are taken to have the deck's.

#include <utility>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/model/errors.hpp"

#if ROIL_HAS_VTK
#include <pugixml.hpp>
#include <vtkDataArray.h>
#include <vtkFieldData.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

namespace roil::trajectory {
namespace {

std::vector<Vec3d> vectors_of_vtk_array(vtkDataArray& array, double scale) {
  if (array.GetNumberOfComponents() != 3) throw InputError("is damaged");
  std::vector<double> numbers(3 * array.GetNumberOfTuples());
  for (vtkIdType k = 0; k < array.GetNumberOfTuples(); ++k) array.GetTuple(k, &numbers[3 * k]);
  return to_vectors(numbers, scale);
}

}  // namespace

void read_vtk_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  pugi::xml_document index;
  const pugi::xml_node list = index.load_file(input.path.c_str())
                                  ? index.child("VTKFile").child("Collection")
                                  : pugi::xml_node();
  if (!list) throw InputError("is no .pvd file");
  const double length = 1 / input.units.scale(Quantity::length);
  for (const pugi::xml_node entry : list.children("DataSet")) {
    const std::filesystem::path path = input.path.parent_path() / entry.attribute("file").value();
    const vtkNew<vtkXMLPolyDataReader> reader;
    if (!reader->CanReadFile(path.c_str())) throw InputError(path.string() + " can't be read");
    reader->SetFileName(path.c_str());
    reader->Update();
    vtkPolyData& data = *reader->GetOutput();
    require_atoms(input, data.GetNumberOfPoints());
    TrajectoryFrame read;
    read.time = entry.attribute("timestep").as_double() / input.units.scale(Quantity::time);
    read.frame.positions = vectors_of_vtk_array(*data.GetPoints()->GetData(), length);
    if (vtkDataArray* box = data.GetFieldData()->GetArray("box"))
      set_edges(vectors_of_vtk_array(*box, length), read.frame);
    if (vtkDataArray* step = data.GetFieldData()->GetArray("step");
        step && step->GetNumberOfTuples() > 0)
      read.step = static_cast<std::int64_t>(step->GetComponent(0, 0));
    visit(std::move(read));
  }
}

}  // namespace roil::trajectory

#else

void roil::trajectory::read_vtk_frames(const TrajectoryInput&, const FrameVisitor&) {
  throw InputError("needs the VTK library; build Roil with -DROIL_VTK=ON");
}

#endif

#include "roil/io/formats/mesh/split_faces.hpp"

#include <span>
#include <utility>

#if ROIL_HAS_VTK
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkTriangleFilter.h>
#endif

#include "roil/model/errors.hpp"

namespace roil::mesh_files {
namespace {

using Face = std::span<const std::int64_t>;

template <class Index>
fluid::Mesh::Triangle to_triangle(const Index* corners) {
  return {static_cast<int>(corners[0]), static_cast<int>(corners[1]), static_cast<int>(corners[2])};
}

#if ROIL_HAS_VTK

void append_split_faces(const std::vector<Face>& faces, fluid::Mesh& mesh) {
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Vec3d point : mesh.points) points->InsertNextPoint(point.x, point.y, point.z);
  vtkNew<vtkCellArray> cells;
  for (const Face face : faces) {
    cells->InsertNextCell(static_cast<int>(face.size()));
    for (const std::int64_t corner : face) cells->InsertCellPoint(corner);
  }
  vtkNew<vtkPolyData> polygons;
  polygons->SetPoints(points);
  polygons->SetPolys(cells);

  vtkNew<vtkTriangleFilter> filter;
  filter->SetInputData(polygons);
  filter->Update();
  vtkCellArray* triangles = filter->GetOutput()->GetPolys();
  vtkIdType count = 0;
  const vtkIdType* corners = nullptr;
  for (triangles->InitTraversal(); triangles->GetNextCell(count, corners) != 0;)
    mesh.triangles.push_back(to_triangle(corners));
}

#else

void append_split_faces(const std::vector<Face>& /*faces*/, fluid::Mesh& /*mesh*/) {
  throw InputError(
      "it has faces of more than three corners, and this build has no VTK to split them; export "
      "it with triangles only, or configure Roil with -DROIL_VTK=ON");
}

#endif

}  // namespace

fluid::Mesh split_faces(PolygonMesh polygons) {
  fluid::Mesh mesh{.points = std::move(polygons.points)};
  std::vector<Face> larger_faces;
  std::size_t begin = 0;
  for (const std::size_t end : polygons.face_ends) {
    const Face face = Face(polygons.corners).subspan(begin, end - begin);
    if (face.size() == 3) mesh.triangles.push_back(to_triangle(face.data()));
    if (face.size() > 3) larger_faces.push_back(face);
    begin = end;
  }
  if (!larger_faces.empty()) append_split_faces(larger_faces, mesh);
  return mesh;
}

}  // namespace roil::mesh_files

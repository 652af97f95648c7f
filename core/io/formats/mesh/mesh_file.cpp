#include "roil/io/formats/mesh/mesh_file.hpp"

#include <fmt/core.h>

#include "roil/model/errors.hpp"

#if ROIL_HAS_VTK

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <memory>
#include <system_error>

#include <sys/mman.h>
#include <vtkCallbackCommand.h>
#include <vtkCellArray.h>
#include <vtkExecutive.h>
#include <vtkNew.h>
#include <vtkOBJReader.h>
#include <vtkPLYReader.h>
#include <vtkPolyData.h>
#include <vtkSTLReader.h>
#include <vtkTriangleFilter.h>

#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/io/output/files/durable_file.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::mesh_files {
namespace {

/// Has a reader read `bytes`, through a file in memory since it needs a name.
vtkSmartPointer<vtkPolyData> run_reader(vtkAbstractPolyDataReader& reader,
                                        const std::string& bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(memfd_create("mesh", 0), "r"), fclose);
  if (!file) throw std::system_error(errno, std::generic_category(), "no file in memory");
  const std::string name = fmt::format("/proc/self/fd/{}", fileno(file.get()));
  write_bytes(name, bytes);

  std::string complaint;
  vtkNew<vtkCallbackCommand> listener;
  listener->SetClientData(&complaint);
  listener->SetCallback([](vtkObject*, unsigned long, void* kept, void* message) {
    auto& first = *static_cast<std::string*>(kept);
    if (first.empty()) first = static_cast<const char*>(message);
  });
  reader.AddObserver(vtkCommand::ErrorEvent, listener);
  reader.GetExecutive()->AddObserver(vtkCommand::ErrorEvent, listener);
  reader.SetFileName(name.c_str());
  reader.Update();
  if (complaint.empty()) return reader.GetOutput();
  // The text comes after the reader's name and address.
  complaint.erase(complaint.find_last_not_of('\n') + 1);
  throw InputError("VTK can't read it:" + complaint.substr(complaint.find("):") + 2));
}

vtkSmartPointer<vtkPolyData> read_polygons(const std::filesystem::path& path, std::string bytes) {
  std::string name = path.filename();
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char c) { return std::tolower(c); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (bytes.empty()) throw InputError("the file is empty");
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError("it is only a pointer of Git LFS; fetch the mesh with 'git lfs pull'");
  }
  if (name.ends_with(".stl")) {
    vtkNew<vtkSTLReader> reader;
    reader->MergingOff();
    return run_reader(*reader, plain_stl(std::move(bytes)));
  }
  if (name.ends_with(".obj")) {
    return run_reader(*vtkNew<vtkOBJReader>(), plain_obj(std::move(bytes)));
  }
  if (name.ends_with(".ply")) {
    vtkNew<vtkPLYReader> reader;
    reader->SetDuplicatePointsForFaceTexture(false);
    return run_reader(*reader, plain_ply(std::move(bytes)));
  }
  throw InputError("a mesh's name must end in .stl, .obj or .ply; export it as one of those");
}

template <class Visit>
void for_each_face(vtkPolyData& polygons, const Visit& visit) {
  vtkIdType count = 0;
  const vtkIdType* corners = nullptr;
  vtkCellArray* faces = polygons.GetPolys();
  for (faces->InitTraversal(); faces->GetNextCell(count, corners) != 0;) visit(count, corners);
}

fluid::Mesh to_mesh(vtkPolyData& polygons) {
  fluid::Mesh mesh;
  for (vtkIdType index = 0; index < polygons.GetNumberOfPoints(); ++index) {
    const double* point = polygons.GetPoint(index);
    if (!std::isfinite(point[0] + point[1] + point[2])) {
      throw InputError(fmt::format("point {} is at ({:g}, {:g}, {:g}), which is not finite",
                                   index + 1, point[0], point[1], point[2]));
    }
    mesh.points.push_back({point[0], point[1], point[2]});
  }
  for_each_face(polygons, [&](vtkIdType count, const vtkIdType* corners) {
    if (std::any_of(corners, corners + count,
                    [&](vtkIdType k) { return k < 0 || k >= std::ssize(mesh.points); })) {
      throw InputError(
          fmt::format("a face has a corner that is none of the {} points", mesh.points.size()));
    }
  });

  vtkNew<vtkTriangleFilter> splitter;
  splitter->SetInputData(&polygons);
  splitter->Update();
  for_each_face(*splitter->GetOutput(), [&](vtkIdType, const vtkIdType* corners) {
    mesh.triangles.push_back(
        {static_cast<int>(corners[0]), static_cast<int>(corners[1]), static_cast<int>(corners[2])});
  });
  return mesh;
}

}  // namespace
}  // namespace roil::mesh_files

roil::MeshFile roil::read_mesh(const std::filesystem::path& path) {
  std::string bytes = read_text(path);
  try {
    MeshFile file{mesh_files::to_mesh(*mesh_files::read_polygons(path, std::move(bytes)))};
    file.defects = fluid::repair_mesh(file.mesh);
    if (file.mesh.triangles.empty()) throw InputError("it has no triangle with an area");
    return file;
  } catch (const InputError& cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause.what()));
  }
}

#else

roil::MeshFile roil::read_mesh(const std::filesystem::path& path) {
  throw InputError(fmt::format(
      "{}: meshes are read by VTK, which this build is without; configure with -DROIL_VTK=ON",
      path.string()));
}

#endif

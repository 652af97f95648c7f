#if ROIL_HAS_VTK

#include "roil/io/output/frames/xml_store.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <vtkCellArray.h>
#include <vtkFieldData.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkTypeInt64Array.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataObjectWriter.h>
#include <vtkXMLGenericDataObjectReader.h>
#include <vtkXMLUtilities.h>

#include "roil/io/output/files/output_file.hpp"
#include "roil/io/output/files/written_files.hpp"
#include "roil/io/output/frames/vtkhdf.hpp"

namespace roil::frames {
namespace {

namespace fs = std::filesystem;

/// The times in a .pvd file; none where it is missing or damaged.
std::vector<double> read_times(const fs::path& path) {
  if (!fs::exists(path)) return {};
  const auto root = vtk::TakeSmartPointer(vtkXMLUtilities::ReadElementFromFile(path.c_str()));
  vtkXMLDataElement* collection = root ? root->FindNestedElementWithName("Collection") : nullptr;
  std::vector<double> times;
  for (int i = 0; collection && i < collection->GetNumberOfNestedElements(); ++i) {
    double time = 0;
    if (!collection->GetNestedElement(i)->GetScalarAttribute("timestep", time)) break;
    times.push_back(time);
  }
  return times;
}

vtkSmartPointer<vtkCellArray> make_cells(const std::vector<std::int32_t>& points, int per_cell) {
  auto cells = vtkSmartPointer<vtkCellArray>::New();
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i % per_cell == 0) cells->InsertNextCell(per_cell);
    cells->InsertCellPoint(points[i]);
  }
  return cells;
}

}  // namespace

vtkSmartPointer<vtkPolyData> make_poly_cells(std::uint64_t points,
                                             const std::vector<std::int32_t>& lines,
                                             const std::vector<std::int32_t>& triangles) {
  auto data = vtkSmartPointer<vtkPolyData>::New();
  data->SetPoints(vtkNew<vtkPoints>());
  data->SetVerts(make_cells(multiples<std::int32_t>(triangles.empty() ? points : 0, 1), 1));
  data->SetLines(make_cells(lines, 2));
  data->SetPolys(make_cells(triangles, 3));
  return data;
}

XmlStore::XmlStore(const fs::path& stem, std::string ending, std::int64_t kept_frames,
                   const std::function<bool(vtkDataSet&)>& matches_run)
    : index_(with_ending(stem, xml_ending)),
      folder_(with_ending(stem, xml_folder_ending)),
      ending_(std::move(ending)),
      synced_frames_(kept_frames) {
  if (kept_frames > 0) load_kept_frames(kept_frames, matches_run);
}

void XmlStore::drop_later_frames() {
  with_output_errors(folder_, [&] {
    write_index();
    const WrittenFiles written(folder_);
    for (const fs::path& path : written.files()) {
      if (path >= frame_path(frames()) && written.origin(path.filename()) == Origin::roil) {
        fs::remove(path);
      }
    }
  });
}

void XmlStore::append(std::int64_t step, double time, vtkDataSet& frame) {
  begin_writing();
  frame.GetFieldData()->AddArray(make_array<vtkTypeInt64Array>("step", std::vector{step}));
  // Written through memory, since VTK prints a disk's errors and doesn't return their cause.
  const auto writer =
      vtk::TakeSmartPointer(vtkXMLDataObjectWriter::NewWriter(frame.GetDataObjectType()));
  writer->SetInputData(&frame);
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  writer->EncodeAppendedDataOff();
  writer->WriteToOutputStringOn();
  const fs::path path = frame_path(frames());
  with_output_errors(path, [&] {
    if (!writer->Write()) throw std::runtime_error("VTK failed to encode the frame");
    replace_text(path, writer->GetOutputString(), Replacing::quickly);
  });
  add(time);
}

std::string XmlStore::frame_name(std::int64_t frame) const {
  return fmt::format("{}/{:09}{}", folder_.filename().string(), frame, ending_);
}

fs::path XmlStore::frame_path(std::int64_t frame) const {
  return folder_.parent_path() / frame_name(frame);
}

void XmlStore::load_kept_frames(std::int64_t kept_frames,
                                const std::function<bool(vtkDataSet&)>& matches_run) {
  times_ = read_times(index_);
  std::int64_t found = 0;
  while (found < std::min(frames(), kept_frames) && fs::exists(frame_path(found))) ++found;
  if (found < kept_frames) refuse_too_few(index_, found, kept_frames);
  times_.resize(kept_frames);

  const fs::path last = frame_path(kept_frames - 1);
  vtkNew<vtkXMLGenericDataObjectReader> reader;
  reader->SetFileName(last.c_str());
  reader->Update();
  vtkDataSet* frame = reader->GetOutputAsDataSet();
  if (!frame || !matches_run(*frame)) refuse_other_shape(last);
}

void XmlStore::sync_stored() {
  if (synced_frames_ == frames()) return;
  for (; synced_frames_ < frames(); ++synced_frames_) sync_to_disk(frame_path(synced_frames_));
  sync_to_disk(folder_ / WrittenFiles::record_name);
  sync_to_disk(folder_);
}

void XmlStore::write_index() {
  vtkNew<vtkXMLDataElement> root, collection;
  root->SetName("VTKFile");
  root->SetAttribute("type", "Collection");
  root->SetAttribute("version", "1.0");
  root->AddNestedElement(collection);
  collection->SetName("Collection");
  for (std::int64_t frame = 0; frame < frames(); ++frame) {
    vtkNew<vtkXMLDataElement> entry;
    entry->SetName("DataSet");
    entry->SetAttribute("timestep", fmt::format("{}", times_[frame]).c_str());
    entry->SetAttribute("file", frame_name(frame).c_str());
    collection->AddNestedElement(entry);
  }
  std::ostringstream text;
  root->PrintXML(text, vtkIndent());
  replace_text(index_, text.str());
}

}  // namespace roil::frames

#endif

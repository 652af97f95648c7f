# Only gemmi's headers are used, and Debian's package has no CMake files.
find_path(GEMMI_INCLUDE_DIR gemmi/cif.hpp REQUIRED)

# Clang 14 can't parse gemmi's headers as C++20, so this file stays out of clang-tidy's unit and
# out of the fuzzer.
set_source_files_properties(formats/pdb/mmcif_reader.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON HEADER_FILE_ONLY ${ROIL_FUZZ})

roil_library(io)
target_include_directories(roil_io SYSTEM PRIVATE ${GEMMI_INCLUDE_DIR})
target_link_libraries(roil_io PUBLIC Roil::model
  PRIVATE fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp::yaml-cpp
          ZLIB::ZLIB)
target_compile_definitions(roil_io PUBLIC
  ROIL_HAS_NETCDF=$<BOOL:${ROIL_NETCDF}> ROIL_HAS_VTK=$<BOOL:${ROIL_VTK}>
  PRIVATE ROIL_VERSION="${PROJECT_VERSION}")

if(ROIL_NETCDF)
  target_link_libraries(roil_io PRIVATE netCDF::netcdf)
endif()

if(ROIL_VTK)
  target_link_libraries(roil_io PRIVATE ${VTK_LIBRARIES})
endif()

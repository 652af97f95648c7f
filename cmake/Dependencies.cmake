# Finds the libraries that Roil links, for its own build and for projects that use an installed one.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# The target got its namespace in yaml-cpp 0.8.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

if(NOT TARGET Roil::fftw)
  find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
  add_library(Roil::fftw INTERFACE IMPORTED)
  target_include_directories(Roil::fftw INTERFACE ${FFTW_INCLUDE_DIR})
  foreach(roil_library fftw3_omp fftw3f_omp fftw3 fftw3f)
    find_library(FFTW_${roil_library} ${roil_library} REQUIRED)
    target_link_libraries(Roil::fftw INTERFACE ${FFTW_${roil_library}})
  endforeach()
endif()

if(ROIL_HAS_CUDA)
  find_package(CUDAToolkit 12.1 REQUIRED)
endif()

if(ROIL_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
  if(NOT MPI_FOUND)
    message(FATAL_ERROR "MPI was not found. Install it, or build Roil with -DROIL_MPI=OFF.")
  endif()
endif()

if(ROIL_NETCDF)
  find_package(netCDF CONFIG)
  if(NOT netCDF_FOUND)
    message(FATAL_ERROR "netCDF was not found. Install it, or build Roil with -DROIL_NETCDF=OFF.")
  endif()
endif()

if(ROIL_VTK)
  find_package(VTK QUIET COMPONENTS
    CommonCore CommonDataModel FiltersCore IOGeometry IOPLY IOXML IOXMLParser)
  if(NOT VTK_FOUND)
    message(FATAL_ERROR "VTK 9 was not found. Install it, or build Roil with -DROIL_VTK=OFF. "
                        "${VTK_NOT_FOUND_MESSAGE}")
  endif()
endif()

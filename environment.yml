# The compiler and the libraries, for users without root. CUDA is not among them.
name: roil
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The newest that every supported nvcc accepts.
  - gcc=12
  - gxx=12
  - cli11
  - cmake
  - eigen
  - fftw
  - fmt
  - gemmi
  - gmock
  - gtest
  - hdf5
  - libnetcdf
  - muparser
  - ninja
  - nlohmann_json
  - openmpi
  - pugixml
  - python
  # The smaller vtk-base is not enough: its CMake files refer to libraries that it lacks.
  - vtk
  - yaml-cpp
  - zlib

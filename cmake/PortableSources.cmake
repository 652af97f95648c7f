# Compiles the C++ sources named for both back ends: with nvcc if this Roil has the GPU back end.
# Projects that use Roil call it too, outside any function.
macro(roil_portable_sources)
  if(ROIL_HAS_CUDA AND ${ARGC} GREATER 0)
    if(NOT CMAKE_CUDA_COMPILER_LOADED)
      if(NOT CMAKE_CUDA_ARCHITECTURES)
        set(CMAKE_CUDA_ARCHITECTURES ${ROIL_CUDA_ARCHITECTURES})
      endif()
      roil_enable_cuda()
    endif()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endmacro()

macro(roil_enable_cuda)
  enable_language(CUDA)
  # CMake before 3.25.2 knows no C++20 for nvcc, so Roil::device passes the flag itself.
  set(CMAKE_CUDA_STANDARD_DEFAULT "")
endmacro()

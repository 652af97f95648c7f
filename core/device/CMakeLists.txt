find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)

roil_room(device)
target_link_libraries(roil_device PUBLIC OpenMP::OpenMP_CXX PRIVATE fmt::fmt)
target_include_directories(roil_device SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
foreach(library fftw3_omp fftw3f_omp fftw3 fftw3f)
  find_library(FFTW_${library} ${library} REQUIRED)
  target_link_libraries(roil_device PRIVATE ${FFTW_${library}})
endforeach()

target_compile_definitions(roil_device PRIVATE ROIL_HAS_MPI=$<BOOL:${ROIL_MPI}>)
if(ROIL_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
  if(NOT MPI_FOUND)
    message(FATAL_ERROR "MPI was not found. Install it, or configure with -DROIL_MPI=OFF.")
  endif()
  target_link_libraries(roil_device PRIVATE MPI::MPI_CXX)
endif()

target_compile_definitions(roil_device PUBLIC ROIL_HAS_CUDA=$<BOOL:${ROIL_HAS_CUDA}>)
if(ROIL_HAS_CUDA)
  # The static runtime opens the driver when first called, so programs start where there is none.
  target_link_libraries(roil_device PRIVATE CUDA::cudart_static CUDA::cufft)
  target_compile_options(roil_device PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;--extended-lambda;-Xcompiler=-fopenmp>")
endif()

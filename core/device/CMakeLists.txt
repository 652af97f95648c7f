roil_library(device)
target_link_libraries(roil_device PUBLIC OpenMP::OpenMP_CXX PRIVATE fmt::fmt Roil::fftw)

target_compile_definitions(roil_device PRIVATE ROIL_HAS_MPI=$<BOOL:${ROIL_MPI}>)
if(ROIL_MPI)
  target_link_libraries(roil_device PRIVATE MPI::MPI_CXX)
endif()

target_compile_definitions(roil_device PUBLIC ROIL_HAS_CUDA=$<BOOL:${ROIL_HAS_CUDA}>)
if(ROIL_HAS_CUDA)
  # The static runtime opens the driver when first called, so programs start where there is none.
  target_link_libraries(roil_device PRIVATE CUDA::cudart_static CUDA::cufft)
  target_compile_options(roil_device PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;--extended-lambda;-Xcompiler=-fopenmp>")
endif()

add_subdirectory(md)
add_subdirectory(flow)

foreach(target roil_md roil_flow)
  target_link_libraries(${target} PUBLIC Roil::device Roil::model PRIVATE fmt::fmt Roil::fftw)
  # No kernel reads errno or the floating-point flags, and keeping them prevents vectorisation.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math;-Wno-psabi>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-ftz=true;-Xcompiler=-fno-math-errno,-fno-trapping-math,-Wno-psabi>")
endforeach()

roil_room(kernels)
target_link_libraries(roil_kernels PUBLIC Roil::device Roil::model PRIVATE fmt::fmt Roil::fftw)
# A relaxation rate needs no exact last bit, and the sweep in half precision has no time to spare.
set_source_files_properties(detail/lbm/sweep_gpu.cu PROPERTIES
  COMPILE_OPTIONS "-prec-div=false;-prec-sqrt=false")
# No kernel reads errno or the floating-point flags, and keeping them prevents vectorisation.
target_compile_options(roil_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math;-Wno-psabi>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-ftz=true;-Xcompiler=-fno-math-errno,-fno-trapping-math,-Wno-psabi>")

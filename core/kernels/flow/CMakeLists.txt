# A relaxation rate needs no exact last bit, and the sweep in half precision has no time to spare.
set_source_files_properties(lbm/fields/sweep_gpu.cu PROPERTIES
  COMPILE_OPTIONS "-prec-div=false;-prec-sqrt=false" SKIP_UNITY_BUILD_INCLUSION ON)
roil_library(flow)

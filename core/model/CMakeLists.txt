roil_library(model)
target_link_libraries(roil_model PRIVATE fmt::fmt muparser::muparser OpenMP::OpenMP_CXX)

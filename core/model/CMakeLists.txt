roil_library(model)
target_link_libraries(roil_model PRIVATE Eigen3::Eigen fmt::fmt muparser::muparser OpenMP::OpenMP_CXX)

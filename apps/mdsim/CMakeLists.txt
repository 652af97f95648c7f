roil_library(mdsim)
target_link_libraries(roil_mdsim PUBLIC Roil::driver Roil::md PRIVATE fmt::fmt)
roil_embed(mdsim molecules_scene.py)
roil_program(mdsim)

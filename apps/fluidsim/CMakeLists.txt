roil_library(fluidsim)
target_link_libraries(roil_fluidsim PUBLIC Roil::driver Roil::flow PRIVATE fmt::fmt)
roil_embed(fluidsim flow_scene.py)
roil_program(fluidsim)

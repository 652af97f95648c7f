roil_room(fluidsim)
target_link_libraries(roil_fluidsim PUBLIC Roil::driver Roil::kernels PRIVATE fmt::fmt)
roil_embed(fluidsim detail/flow_scene.py)
roil_program(fluidsim)

roil_room(mdsim)
target_link_libraries(roil_mdsim PUBLIC Roil::driver Roil::kernels PRIVATE fmt::fmt)
roil_embed(mdsim detail/molecules_scene.py)
roil_program(mdsim)

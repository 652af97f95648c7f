# The yardsticks: one program for each folder.
foreach(name copy_rate nine_transforms)
  add_executable(${name})
  roil_sources(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  target_link_libraries(${name} PRIVATE Roil::device)
endforeach()

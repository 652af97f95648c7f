roil_library(driver)
target_link_libraries(roil_driver PUBLIC Roil::device Roil::io Roil::model
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(roil_driver PRIVATE ROIL_VERSION="${PROJECT_VERSION}")
roil_optimise_lightly(roil_driver)
if(ROIL_UNITY)
  roil_precompile(roil_driver nlohmann/json.hpp)
endif()
roil_embed(driver folder/viewing.py)
roil_embed(driver commands/frames_scene.py)
roil_embed(driver report/style.css)

# A program finds the examples from its own place, so the build tree looks like an installed one.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/roil)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/inputs ${PROJECT_BINARY_DIR}/share/roil/inputs SYMBOLIC)

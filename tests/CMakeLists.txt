find_package(GTest REQUIRED)
include(GoogleTest)

# One program for each library, from the sources in the folder of that name.
foreach(library device model md flow io driver)
  add_executable(${library}_tests)
  roil_sources(${library}_tests ${CMAKE_CURRENT_SOURCE_DIR}/${library})
  target_include_directories(${library}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${library}_tests PRIVATE Roil::${library} fmt::fmt nlohmann_json::nlohmann_json
                        GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${library}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                       DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endforeach()

# Without libFuzzer it is only compiled, so that it keeps up with the parsers.
add_library(fuzz_targets OBJECT)
roil_sources(fuzz_targets ${CMAKE_CURRENT_SOURCE_DIR}/fuzz)
target_include_directories(fuzz_targets PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC Roil::mdsim fmt::fmt)
if(ROIL_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()

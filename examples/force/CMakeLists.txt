cmake_minimum_required(VERSION 3.22)
project(cavity LANGUAGES CXX)

find_package(Roil 0.1 REQUIRED)

roil_portable_sources(cavity.cpp grow.cpp)

add_executable(cavity cavity.cpp)
target_link_libraries(cavity PRIVATE Roil::mdsim)

add_executable(grow grow.cpp)
target_link_libraries(grow PRIVATE Roil::md)

cmake_minimum_required(VERSION 3.22)
project(mie LANGUAGES CXX)

find_package(Roil 0.1 REQUIRED)

add_executable(mie mie.cpp)
target_link_libraries(mie PRIVATE Roil::mdsim)

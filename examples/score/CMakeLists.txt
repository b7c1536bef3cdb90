cmake_minimum_required(VERSION 3.16)
project(score LANGUAGES CXX)

find_package(locusfit 0.1 REQUIRED)
add_executable(score score.cpp)
target_link_libraries(score PRIVATE locusfit::locusfit)

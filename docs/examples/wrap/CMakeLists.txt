# Configure with: cmake -B build -DCMAKE_Fortran_COMPILER=flang-22
cmake_minimum_required(VERSION 3.24)
project(app Fortran)

find_program(OFFLIFT offlift REQUIRED)
set(CMAKE_Fortran_COMPILER_LAUNCHER ${OFFLIFT} wrap)
# The launcher does not see the link.
execute_process(COMMAND ${OFFLIFT} flags
  OUTPUT_VARIABLE OFFLIFT_FLAGS OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_executable(app ../src/sizes.f90 ../src/mixing.f90 ../src/main.f90)
target_compile_options(app PRIVATE -O3 -fopenmp --offload-arch=gfx90a)
target_link_options(app PRIVATE -O3 -fopenmp --offload-arch=gfx90a "SHELL:${OFFLIFT_FLAGS}")

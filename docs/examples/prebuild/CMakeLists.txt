# Rewrites ../src into the build folder, and compiles that.
# Configure with: cmake -B build -DCMAKE_Fortran_COMPILER=flang-22
cmake_minimum_required(VERSION 3.24)
project(app Fortran)

find_program(OFFLIFT offlift REQUIRED)
execute_process(COMMAND ${OFFLIFT} flags
  OUTPUT_VARIABLE OFFLIFT_FLAGS OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(names sizes.f90 mixing.f90 main.f90)
list(TRANSFORM names PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/../src/ OUTPUT_VARIABLE originals)
list(TRANSFORM names PREPEND ${generated}/ OUTPUT_VARIABLE sources)

# offlift touches only the outputs that change, so the depfile serves as the step's stamp.
add_custom_command(
  OUTPUT ${generated}/offlift.d
  BYPRODUCTS ${sources}
  COMMAND ${OFFLIFT} rewrite ${CMAKE_CURRENT_SOURCE_DIR}/../src -o ${generated}
          --depfile ${generated}/offlift.d --depfile-target ${generated}/offlift.d
  DEPENDS ${originals}
  DEPFILE ${generated}/offlift.d
  VERBATIM)
add_custom_target(rewrite DEPENDS ${generated}/offlift.d)

add_executable(app ${sources})
add_dependencies(app rewrite)
target_compile_options(app PRIVATE -O3 -fopenmp --offload-arch=gfx90a)
target_link_options(app PRIVATE -O3 -fopenmp --offload-arch=gfx90a "SHELL:${OFFLIFT_FLAGS}")

cmake_minimum_required(VERSION 3.25)
project(bot C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Newer releases of protobuf describe themselves, and older ones leave that to CMake.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)

# The stubs, from proto/.
set(generated ${CMAKE_BINARY_DIR}/hustings_api/v1)
foreach(name arena election game london simulator)
  list(APPEND protos ${CMAKE_SOURCE_DIR}/proto/hustings_api/v1/${name}.proto)
  list(APPEND stubs ${generated}/${name}.pb.cc)
endforeach()
list(APPEND stubs ${generated}/arena.grpc.pb.cc ${generated}/simulator.grpc.pb.cc)
add_custom_command(
  OUTPUT ${stubs}
  COMMAND protobuf::protoc -I ${CMAKE_SOURCE_DIR}/proto --cpp_out=. --grpc_out=.
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${protos}
  DEPENDS ${protos}
  VERBATIM)
add_library(stubs STATIC ${stubs})
target_include_directories(stubs SYSTEM PUBLIC ${CMAKE_BINARY_DIR})
target_link_libraries(stubs PUBLIC gRPC::grpc++ protobuf::libprotobuf)

# Add any files of your own here.
add_library(strategy OBJECT strategy.cc)
target_link_libraries(strategy PUBLIC stubs)

add_executable(bot plumbing.cc)
target_link_libraries(bot PRIVATE strategy)

add_executable(strategy_test EXCLUDE_FROM_ALL strategy_test.cc plumbing.cc)
target_compile_definitions(strategy_test PRIVATE UNIT_TEST)
target_link_libraries(strategy_test PRIVATE strategy)

if(NOT MSVC)
  target_compile_options(strategy PUBLIC -Wall -Wextra)
  # These only carry messages, and build much sooner like this. Your own code is optimised in full.
  target_compile_options(stubs PRIVATE -O0)
  target_compile_options(bot PRIVATE -O0)
  target_compile_options(strategy_test PRIVATE -O0 -Wno-unused-function)
endif()

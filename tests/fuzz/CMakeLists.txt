# Every build compiles the fuzzers, so that they keep up; only run.sh links them.
function(rafter_add_fuzzer name)
  if(RAFTER_SANITIZER STREQUAL "fuzz")
    add_executable(${name}_fuzzer ${ARGN})
    target_compile_options(${name}_fuzzer PRIVATE -fno-sanitize=all) # only the core is on trial
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${ARGN})
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE core_wording core_frontend)
endfunction()

rafter_add_fuzzer(frontend frontend_fuzzer.cpp frontend_mutator.cpp)
foreach(language Python Fortran)
  string(TOLOWER ${language} name)
  rafter_add_fuzzer(${name} frontend_fuzzer.cpp line_mutator.cpp)
  target_compile_definitions(${name}_fuzzer PRIVATE RAFTER_FUZZ_LANGUAGE=${language}
                                                    RAFTER_FUZZ_MUTATOR=mutate${language})
endforeach()
rafter_add_fuzzer(readers readers_fuzzer.cpp readers_mutator.cpp)
target_link_libraries(readers_fuzzer PRIVATE core_formats core_probe)
rafter_add_fuzzer(question question_fuzzer.cpp)
target_link_libraries(question_fuzzer PRIVATE core_lesson)

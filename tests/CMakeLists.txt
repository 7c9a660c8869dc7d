rafter_add_modules(
  support
  core/analysis core/assembly core/base core/dependence core/device core/figure core/formats
  core/frontend core/frontend/fortran
  core/kernel core/lesson core/machine core/pipeline core/platform core/probe core/run core/symbolic
  core/traffic core/translation core/wording core/workspace
  ui/support ui/caches ui/chart ui/kernel ui/lesson ui/machine ui/pipeline ui/run ui/series
  ui/window
  app/bench app/parse app/rafter
  package web fuzz benchmarks)

string(JOIN "," layers ${rafter_modules})
add_test(NAME tests_layers WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${CMAKE_COMMAND} -DMODULES=${layers} -P tests/layers.cmake)

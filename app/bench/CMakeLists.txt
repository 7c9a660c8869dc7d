rafter_add_program(rafter-bench
  PRIVATE core_probe core_device CLI11::CLI11
  SOURCES
    main.cpp
)

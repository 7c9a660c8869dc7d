rafter_add_program(rafter-parse
  PRIVATE core_frontend core_translation
  SOURCES
    main.cpp
)

rafter_add_tests(
  PRIVATE core_base
  SOURCES
    files_test.cpp
    integer_expression_test.cpp
    json_codec_test.cpp
    number_format_test.cpp
    output_file_test.cpp
    subprocess_test.cpp
)

rafter_add_library(
  PUBLIC core_platform nlohmann_json::nlohmann_json
  SOURCES
    catalog/errors.cpp
    catalog/format_message.cpp
    catalog/handouts.cpp
    catalog/results.cpp
    catalog/source_errors.cpp
    catalog/window.cpp
    diagnostic.cpp
    file_signatures.cpp
    files.cpp
    hash.cpp
    integer_expression.cpp
    json.cpp
    json_codec.cpp
    locale.cpp
    locale_transfer.cpp
    localized_number.cpp
    message.cpp
    number_format.cpp
    output_file.cpp
    subprocess.cpp
)
# Rewording a message then compiles only its text.
set_source_files_properties(
  catalog/errors.cpp catalog/handouts.cpp catalog/results.cpp catalog/source_errors.cpp
  catalog/window.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

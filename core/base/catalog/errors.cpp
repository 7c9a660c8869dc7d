#include "core/base/catalog/catalog.h"

constexpr std::string_view rafter::english::errors = R"catalog(
)catalog";

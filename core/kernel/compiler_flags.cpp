#include "core/kernel/compiler_flags.h"

#include "core/base/diagnostic.h"
#include "core/base/join.h"
#include "core/base/message.h"

#include <algorithm>

namespace rafter::inline kernel {
namespace {

constexpr std::string_view flagSeparators = " \t\r\n";

std::string quoteFlag(const std::string& flag) {
  if (flag.find_first_of(flagSeparators) == std::string::npos &&
      flag.find_first_of("\"'") == std::string::npos)
    return flag;
  std::string text = "\"";
  for (const char c : flag) text += c == '"' ? std::string(R"("'"'")") : std::string(1, c);
  return text + '"';
}

} // namespace

std::vector<std::string> splitFlags(std::string_view text) {
  std::vector<std::string> flags(1);
  char quote = 0;
  for (const char c : text) {
    if (quote != 0 ? c == quote : c == '"' || c == '\'')
      quote = quote != 0 ? '\0' : c;
    else if (quote == 0 && flagSeparators.find(c) != std::string_view::npos)
      flags.emplace_back();
    else
      flags.back() += c;
  }
  if (quote != 0)
    throw InputError(
        translateMessage("run.unterminated-quote", {{"quote", std::string(1, quote)}}));
  std::erase(flags, "");
  return flags;
}

std::string joinFlags(const std::vector<std::string>& flags) {
  std::vector<std::string> words(flags.size());
  std::ranges::transform(flags, words.begin(), quoteFlag);
  return join(words, " ");
}

} // namespace rafter::inline kernel

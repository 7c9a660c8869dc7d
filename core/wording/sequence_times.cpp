#include "core/wording/sequence_times.h"

#include "core/base/join.h"
#include "core/base/message.h"

namespace rafter::inline wording {

std::string formatSequenceTimes(const SequenceTotal& total) {
  std::vector<Message> lines;
  lines.reserve(total.stages.size() + 1);
  for (const SequenceStage& stage : total.stages) {
    if (!stage.seconds)
      lines.push_back(makeMessage("sequence.no-time", {{"name", stage.name}}));
    else if (!total.seconds)
      lines.push_back(
          makeMessage("sequence.time", {{"name", stage.name}, {"time", *stage.seconds}}));
    else
      lines.push_back(
          makeMessage("sequence.time-and-share", {{"name", stage.name},
                                                  {"time", *stage.seconds},
                                                  {"share", *stage.seconds / *total.seconds}}));
  }
  lines.push_back(total.seconds ? makeMessage("sequence.total", {{"time", *total.seconds}})
                                : makeMessage("sequence.no-total"));
  return join(formatMessages(lines), "\n");
}

} // namespace rafter::inline wording

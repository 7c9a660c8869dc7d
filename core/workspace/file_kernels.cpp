#include "core/workspace/file_kernels.h"

#include "core/base/locale.h"
#include "core/base/message.h"
#include "core/workspace/evaluate.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace rafter::inline workspace {
namespace {

constexpr int candidateDebounceMilliseconds = 300;

// Null unless the selected kernel has code and a result.
const KernelSource* findAnalyzedSource(const Session& session) {
  return session.selectedResult() != nullptr
             ? std::get_if<KernelSource>(&session.selectedKernel()->definition)
             : nullptr;
}

// Returns the id of the scene's kernel that is this candidate of the selected source, or 0.
int findCandidateKernel(const Session& session, int candidateIndex) {
  const KernelSource& selected = *findAnalyzedSource(session);
  if (session.selectedResult()->selectedCandidate == candidateIndex)
    return session.scene().selectedKernelId;
  const LineRange lines = session.selectedResult()->candidates.at(candidateIndex).lines;
  for (const Kernel& kernel : session.scene().kernels) {
    const auto* source = std::get_if<KernelSource>(&kernel.definition);
    if (source == nullptr || source->text != selected.text || source->defines != selected.defines)
      continue;
    if (source->lines == lines ||
        session.results().at(kernel.id).selectedCandidate == candidateIndex)
      return kernel.id;
  }
  return 0;
}

// A name that the user chose stays.
bool hasGeneratedName(const Kernel& kernel, const std::vector<KernelCandidate>& candidates) {
  const std::filesystem::path file = std::get<KernelSource>(kernel.definition).file;
  return kernel.name == file.stem().string() || kernel.name == file.filename().string() ||
         std::ranges::any_of(candidates, [&](const KernelCandidate& candidate) {
           return kernel.name == candidate.function ||
                  (kernel.name.starts_with(candidate.function) &&
                   isGeneratedInAnyLocale(kernel.name,
                                          [&] { return formatCandidateName(candidate); }));
         });
}

void setKernelLines(Kernel& kernel, std::optional<LineRange> lines) {
  auto& source = std::get<KernelSource>(kernel.definition);
  source.lines = lines;
  source.function.clear();
}

} // namespace

std::string formatCandidateName(const KernelCandidate& candidate) {
  if (candidate.kind != KernelCandidate::Kind::LoopNest) return candidate.function;
  const auto [first, last] = candidate.lines;
  return translateMessage(first == last ? "kernels.name-with-line" : "kernels.name-with-lines",
                          {{"function", candidate.function}, {"first", first}, {"last", last}});
}

void updateGeneratedName(Kernel& kernel, std::optional<LineRange> previousLines) {
  const auto formatName = [](const std::string& function, LineRange lines) {
    return formatCandidateName({KernelCandidate::Kind::LoopNest, function, lines});
  };
  const std::optional<LineRange> lines = std::get<KernelSource>(kernel.definition).lines;
  const std::string function =
      kernel.name.substr(0, std::min(kernel.name.find(','), kernel.name.find("，")));
  if (previousLines && function != kernel.name &&
      isGeneratedInAnyLocale(kernel.name, [&] { return formatName(function, *previousLines); }))
    kernel.name = lines ? formatName(function, *lines) : function;
}

void analyzeCandidate(Session& session, int candidateIndex) {
  if (findAnalyzedSource(session) == nullptr || candidateIndex < 0 ||
      candidateIndex >= std::ssize(session.selectedResult()->candidates))
    return;
  const int kernelId = findCandidateKernel(session, candidateIndex);
  if (kernelId != 0 && kernelId != session.scene().selectedKernelId)
    return session.selectKernel(kernelId);
  const std::vector<KernelCandidate> candidates = session.selectedResult()->candidates;
  session.editSelectedKernel(QString::fromStdString(translateMessage("undo.choose-kernel")),
                             [&](Kernel& kernel) {
                               if (hasGeneratedName(kernel, candidates))
                                 kernel.name = formatCandidateName(candidates[candidateIndex]);
                               setKernelLines(kernel, candidates[candidateIndex].lines);
                             });
}

void analyzeLines(Session& session, std::optional<LineRange> lines) {
  const KernelSource* source = findAnalyzedSource(session);
  if (source == nullptr) return;
  const std::vector<KernelCandidate> candidates = session.selectedResult()->candidates;
  const std::string fileName = std::filesystem::path(source->file).stem().string();
  session.editSelectedKernel(
      QString::fromStdString(translateMessage("undo.choose-lines")), [&](Kernel& kernel) {
        if (hasGeneratedName(kernel, candidates) && !candidates.empty())
          kernel.name = fileName.empty() ? candidates.front().function : fileName;
        setKernelLines(kernel, lines);
      });
}

CandidateAnalyzer::CandidateAnalyzer(Session& session) : session_(session) {
  debounceTimer_.setSingleShot(true);
  debounceTimer_.setInterval(candidateDebounceMilliseconds);
  connect(&debounceTimer_, &QTimer::timeout, this, &CandidateAnalyzer::startAnalysis);
  connect(&session, &Session::documentChanged, this, &CandidateAnalyzer::updateRequest);
  connect(&session, &Session::resultsChanged, this, &CandidateAnalyzer::updateRequest);
  connect(&worker_, &BackgroundWorker::failed, this, [this](const Diagnostic& diagnostic) {
    const auto failed = std::ranges::find_if(results_, &KernelResult::refining);
    if (failed == results_.end()) return;
    *failed = {.diagnostics = {diagnostic}};
    startAnalysis();
    emit resultsChanged();
  });
  updateRequest();
}

void CandidateAnalyzer::updateRequest() {
  CandidateRequest request;
  const KernelSource* source = findAnalyzedSource(session_);
  const KernelResult* result = session_.selectedResult();
  if (source != nullptr && result->candidates.size() > 1 && !result->concealed) {
    const Kernel& kernel = *session_.selectedKernel();
    request = {*source,
               kernel.sizes,
               kernel.options,
               kernel.run,
               session_.scene().machine,
               session_.scene().threads,
               result->candidates,
               result->headerFiles};
    request.source.function.clear();
    request.source.lines.reset();
    // A full simulation can take minutes.
    request.options.method = std::min(request.options.method, TrafficMethod::Sampled);
  }
  if (request == request_) return;
  // Until then the previous verdicts stay, if they are for the same kernels.
  if (!std::ranges::equal(request.candidates, request_.candidates, {}, &KernelCandidate::function,
                          &KernelCandidate::function))
    results_.assign(request.candidates.size(), {});
  for (KernelResult& outdated : results_) outdated.refining = true;
  request_ = std::move(request);
  worker_.cancel();
  debounceTimer_.start();
  emit resultsChanged();
}

void CandidateAnalyzer::startAnalysis() {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < results_.size(); ++i)
    if (results_[i].refining) indices.push_back(i);
  if (indices.empty()) return;
  if (!session_.isIdle()) return debounceTimer_.start();
  worker_.start([this, indices, request = request_](
                    const TaskContext& context) -> BackgroundWorker::ResultCallback {
    if (!nests_) nests_.emplace(parser_.emplace());
    Kernel kernel{.definition = request.source,
                  .sizes = request.sizes,
                  .options = request.options,
                  .run = request.run};
    for (const std::size_t index : indices) {
      setKernelLines(kernel, request.candidates[index].lines);
      KernelResult result =
          evaluateCode(kernel, request.machine, request.threads, *nests_, {context.stopToken});
      worker_.postResult(context, [this, index, analysis = std::move(result.analysis),
                                   diagnostics = std::move(result.diagnostics)] {
        results_[index] = {.analysis = analysis, .diagnostics = diagnostics};
        emit resultsChanged();
      });
    }
    return nullptr;
  });
}

std::size_t CandidateAnalyzer::addAllToScene() {
  std::vector<Kernel> added;
  std::size_t chartedCount = 0;
  for (int i = 0; i < std::ssize(results_); ++i) {
    const KernelCandidate& candidate = request_.candidates[i];
    const bool isRejected = !results_[i].refining && !results_[i].analysis;
    if (candidate.hasListedParts || isRejected || ++chartedCount > maxChartedCandidates ||
        findCandidateKernel(session_, i) != 0)
      continue;
    Kernel& kernel = added.emplace_back(*session_.selectedKernel());
    kernel.name = formatCandidateName(candidate);
    kernel.measurements.clear();
    kernel.visible = true;
    setKernelLines(kernel, candidate.lines);
  }
  if (added.empty()) return 0;
  const std::optional<int> selected = session_.selectedResult()->selectedCandidate;
  session_.editScene(QString::fromStdString(translateMessage("undo.add-file-kernels")),
                     [&](Scene& scene) {
                       const int selectedId = scene.selectedKernelId;
                       if (Kernel& kernel = *scene.findKernel(selectedId);
                           selected && hasGeneratedName(kernel, request_.candidates)) {
                         const KernelCandidate& candidate = request_.candidates.at(*selected);
                         kernel.name = formatCandidateName(candidate);
                         if (candidate.kind == KernelCandidate::Kind::LoopNest)
                           setKernelLines(kernel, candidate.lines);
                       }
                       for (const Kernel& kernel : added) scene.addKernel(kernel);
                       scene.selectedKernelId = selectedId;
                     });
  return chartedCount - std::min(chartedCount, maxChartedCandidates);
}

} // namespace rafter::inline workspace

#include "core/workspace/session.h"

#include "core/base/locale.h"
#include "core/run/approved_settings.h"
#include "core/workspace/analysis_scheduler.h"

#include <deque>
#include <utility>

namespace rafter::inline workspace {
namespace {

constexpr std::size_t undoLimit = 1000;

// The document on the other side of the edit named `text`.
struct UndoEntry {
  Document document;
  std::uint64_t revision = 0;
  QString text;
};

} // namespace

struct Session::SessionState {
  explicit SessionState(Document newDocument)
      : document(std::move(newDocument)), scheduler(document.scene) {}

  Document document;
  std::uint64_t revision = 1;
  std::uint64_t lastRevision = 1;
  std::uint64_t savedRevision = 1;
  std::deque<UndoEntry> undoStack;
  std::deque<UndoEntry> redoStack;
  QString mergeKey;
  AnalysisScheduler scheduler;
  int concealedKernelId = 0;
  Results redactedResults; // used while `concealedKernelId` is set

  bool restoreEntry(std::deque<UndoEntry>& from, std::deque<UndoEntry>& to) {
    if (from.empty()) return false;
    UndoEntry undoEntry = std::move(from.back());
    from.pop_back();
    std::swap(undoEntry.document, document);
    std::swap(undoEntry.revision, revision);
    to.push_back(std::move(undoEntry));
    mergeKey.clear();
    return true;
  }
};

Session::Session(Document document, QObject* parent)
    : QObject(parent), state_(std::make_unique<SessionState>(std::move(document))) {
  connect(&state_->scheduler, &AnalysisScheduler::resultsUpdated, this, [this] {
    updateRedactedResults();
    prefetchAdjacentSteps();
    emit resultsChanged();
  });
  connect(&state_->scheduler, &AnalysisScheduler::simulationProgressChanged, this,
          &Session::simulationProgressChanged);
  state_->scheduler.syncWithScene();
  updateRedactedResults();
  prefetchAdjacentSteps();
}

Session::~Session() = default;

const Document& Session::document() const {
  return state_->document;
}

const Results& Session::results() const {
  return state_->concealedKernelId != 0 ? state_->redactedResults : allResults();
}

const Results& Session::allResults() const {
  return state_->scheduler.results();
}

void Session::updateRedactedResults() {
  SessionState& state = *state_;
  state.concealedKernelId = getConcealedKernelId(document());
  state.redactedResults = state.concealedKernelId != 0
                              ? redactKernelResult(allResults(), state.concealedKernelId)
                              : Results();
}

const KernelResult* Session::selectedResult() const {
  const auto found = results().find(scene().selectedKernelId);
  return found == results().end() ? nullptr : &found->second;
}

bool Session::isIdle() const {
  return state_->scheduler.isIdle();
}

void Session::prefetchAdjacentSteps() {
  const std::optional<int> current = document().currentStep;
  if (!current || !isIdle()) return;
  std::vector<const Scene*> nearby;
  for (const int index : {*current + 1, *current - 1})
    if (index >= 0 && index < std::ssize(document().steps))
      nearby.push_back(&document().steps[index].scene);
  state_->scheduler.prefetchResults(nearby);
}

void Session::notifyChanged(bool resultsDiffer) {
  const ScopedLocale scope(getDefaultLocaleId()); // an edit may come from the document's locale
  resultsDiffer |= state_->scheduler.syncWithScene();
  resultsDiffer |= state_->concealedKernelId != getConcealedKernelId(document());
  updateRedactedResults();
  prefetchAdjacentSteps();
  emit documentChanged();
  if (resultsDiffer) emit resultsChanged();
}

bool Session::recordEdit(const QString& text, const std::function<void(Document&)>& change,
                         const QString& mergeKey) {
  SessionState& state = *state_;
  // On a copy, so that a change that throws leaves no trace.
  Document edited = state.document;
  change(edited);
  if (edited == state.document) return false;

  std::swap(edited, state.document);
  if (mergeKey.isEmpty() || mergeKey != state.mergeKey) {
    state.undoStack.push_back({std::move(edited), state.revision, text});
    if (state.undoStack.size() > undoLimit) state.undoStack.pop_front();
  }
  state.redoStack.clear();
  state.mergeKey = mergeKey;
  return true;
}

void Session::editDocument(const QString& text, const std::function<void(Document&)>& change,
                           const QString& mergeKey) {
  if (!recordEdit(text, change, mergeKey)) return;
  state_->revision = ++state_->lastRevision;
  notifyChanged();
}

void Session::navigate(const QString& text, const std::function<void(Document&)>& change) {
  if (recordEdit(text, change, "browse " + text)) notifyChanged();
}

void Session::editScene(const QString& text, const std::function<void(Scene&)>& change,
                        const QString& mergeKey) {
  editDocument(text, [&](Document& edited) { change(edited.scene); }, mergeKey);
}

void Session::editSelectedKernel(const QString& text, const std::function<void(Kernel&)>& change,
                                 const QString& mergeKey) {
  if (selectedKernel() == nullptr) return;
  editScene(
      text, [&](Scene& edited) { change(*edited.findKernel(edited.selectedKernelId)); }, mergeKey);
}

void Session::endMerge() {
  state_->mergeKey.clear();
}

void Session::cancelGesture(const QString& mergeKey) {
  if (mergeKey.isEmpty() || mergeKey != state_->mergeKey) return;
  std::deque<UndoEntry> discarded;
  if (state_->restoreEntry(state_->undoStack, discarded)) notifyChanged();
}

void Session::selectKernel(int kernelId) {
  if (scene().findKernel(kernelId) == nullptr) kernelId = 0;
  if (std::exchange(state_->document.scene.selectedKernelId, kernelId) == kernelId) return;
  endMerge();
  notifyChanged();
}

void Session::approveRunSettings(const RunSettings& settings) {
  if (approveForParsing(settings)) notifyChanged();
}

void Session::recheckHeaders() {
  emit fileCheckRequested();
  if (state_->scheduler.invalidateChangedHeaders()) notifyChanged(true);
}

void Session::recomputeResults() {
  state_->scheduler.clearResults();
  notifyChanged(true);
}

void Session::undo() {
  if (state_->restoreEntry(state_->undoStack, state_->redoStack)) notifyChanged();
}

void Session::redo() {
  if (state_->restoreEntry(state_->redoStack, state_->undoStack)) notifyChanged();
}

QString Session::undoText() const {
  return state_->undoStack.empty() ? QString() : state_->undoStack.back().text;
}

QString Session::redoText() const {
  return state_->redoStack.empty() ? QString() : state_->redoStack.back().text;
}

void Session::reset(Document newDocument) {
  SessionState& state = *state_;
  state.document = std::move(newDocument);
  state.undoStack.clear();
  state.redoStack.clear();
  state.mergeKey.clear();
  state.savedRevision = state.revision = ++state.lastRevision;
  state.scheduler.clearResults();
  emit documentReplaced();
  notifyChanged(true);
}

bool Session::isModified() const {
  return state_->revision != state_->savedRevision;
}

void Session::markSaved() {
  state_->savedRevision = state_->revision;
  endMerge();
}

void Session::markModified() {
  state_->savedRevision = 0;
}

Document Session::buildPortableDocument() const {
  Document portable = document();
  const auto embedHeaders = [this](Scene& targetScene) {
    for (Kernel& kernel : targetScene.kernels) {
      auto* source = std::get_if<KernelSource>(&kernel.definition);
      const auto result = results().find(kernel.id);
      if (source == nullptr || result == results().end()) continue;
      source->headers.insert(result->second.headers.begin(), result->second.headers.end());
    }
  };
  embedHeaders(portable.scene);
  for (LessonStep& step : portable.steps) embedHeaders(step.scene);
  return portable;
}

} // namespace rafter::inline workspace

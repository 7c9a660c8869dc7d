#pragma once

#include "core/document/document.h"
#include "core/document/results.h"

#include <QObject>

namespace rafter::inline workspace {

// The open document, its undo history and its results. Panels depend on this and never on each
// other.
class Session : public QObject {
  Q_OBJECT

public:
  explicit Session(Document document, QObject* parent = nullptr);
  ~Session() override;

  const Document& document() const;
  const Scene& scene() const { return document().scene; }
  const Results& results() const; // without the result that the view conceals
  const Results& allResults() const;
  const Kernel* selectedKernel() const { return scene().findKernel(scene().selectedKernelId); }
  const KernelResult* selectedResult() const;
  bool isIdle() const; // every kernel has its final answer

  // Each is one undo step, named `text`. Consecutive edits with the same `mergeKey` (a drag,
  // typing) merge into one step, until endMerge(). An edit that changes nothing adds no step.
  void editDocument(const QString& text, const std::function<void(Document&)>& change,
                    const QString& mergeKey = {});
  void editScene(const QString& text, const std::function<void(Scene&)>& change,
                 const QString& mergeKey = {});
  void editSelectedKernel(const QString& text, const std::function<void(Kernel&)>& change,
                          const QString& mergeKey = {});
  // For navigation, such as stepping through a lesson: it can be undone, but does not mark the
  // document as modified.
  void navigate(const QString& text, const std::function<void(Document&)>& change);
  void endMerge();
  // Discards the edits of `gesture` and their undo step, if that gesture is in progress.
  void cancelGesture(const QString& mergeKey);
  void selectKernel(int kernelId); // no undo step

  // Lets the parser execute the compiler and flags of `settings`, and parses again if necessary.
  void approveRunSettings(const RunSettings& settings);
  // Call when another program may have changed a header or a kernel file. May edit the document.
  void recheckHeaders();
  void recomputeResults(); // after a change of the default locale, which their diagnostics are in

  void undo();
  void redo();
  QString undoText() const; // empty when there is nothing to undo
  QString redoText() const;

  void reset(Document document); // another document, with no history
  bool isModified() const;
  void markSaved();
  void markModified(); // for work that was recovered, and is in no file

  // The document with the local headers that its kernels include, so that it opens anywhere.
  Document buildPortableDocument() const;

signals:
  void documentChanged();
  void documentReplaced(); // by reset(), before documentChanged()
  // Numeric kernels are up to date before documentChanged(); code kernels follow.
  void resultsChanged();
  void fileCheckRequested(); // by recheckHeaders(), for SourceWatcher
  void simulationProgressChanged(double fraction);
  // Plain text for the window's message bar; panels emit it too.
  void noticePosted(const QString& text);
  void kernelCreated(); // by the user, who will now edit it; panels emit it
  // Source ranges for the editor to highlight. An empty list clears the highlight.
  void highlightRequested(const std::vector<rafter::SourceRange>& ranges);
  // The pointer is over this byte column of the editor's text. A `line` of 0 means that it is not.
  void sourceHovered(int line, int column);

private:
  bool recordEdit(const QString& text, const std::function<void(Document&)>& change,
                  const QString& mergeKey);
  void notifyChanged(bool resultsDiffer = false);
  void updateRedactedResults();
  void prefetchAdjacentSteps();

  struct SessionState;
  std::unique_ptr<SessionState> state_;
};

} // namespace rafter::inline workspace

import type { Question } from "@webmcp-inspector/sdk";

interface Props {
  question: Question;
  title: string;
  approve: string;
  reject: string;
}

function showModal(dialog: HTMLDialogElement | null): void {
  if (dialog && !dialog.open) dialog.showModal();
}

/** Puts a question to the person. Escape says no, and the focus starts on no. */
export function Dialog({ question, title, approve, reject }: Props) {
  return (
    <dialog ref={showModal} onCancel={question.reject} aria-labelledby="question-title">
      <h2 id="question-title">{title}</h2>
      <p id="question">{question.message}</p>
      <div className="buttons">
        <button id="reject" type="button" onClick={question.reject}>
          {reject}
        </button>
        <button id="approve" type="button" className="primary" onClick={question.approve}>
          {approve}
        </button>
      </div>
    </dialog>
  );
}

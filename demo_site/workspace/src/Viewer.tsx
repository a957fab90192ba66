import { useTool } from "@webmcp-inspector/sdk/react";
import { useRef, useState } from "react";
import { PAGES } from "./data";

/** The part of the person's selection that lies inside `element`. */
function selectedIn(element: Element | null): string {
  const selection = getSelection();
  if (!element || !selection?.rangeCount || !selection.containsNode(element, true)) return "";
  const range = selection.getRangeAt(0).cloneRange();
  if (!element.contains(range.startContainer)) range.setStart(element, 0);
  if (!element.contains(range.endContainer)) range.setEnd(element, element.childNodes.length);
  return range.toString();
}

export function Viewer() {
  const [page, setPage] = useState(1);
  const sheet = useRef<HTMLElement>(null);
  const shown = PAGES[page - 1];

  useTool({
    name: "navigate-document-page",
    description: `Turn the survey report to one of its ${PAGES.length} pages, and get that page's text.`,
    inputSchema: {
      type: "object",
      properties: {
        page: { type: "integer", minimum: 1, maximum: PAGES.length, description: "The page's number." },
      },
      required: ["page"],
      additionalProperties: false,
    },
    execute(input: { page: number }) {
      setPage(input.page);
      return { ok: true, previous_page: page, page: input.page, ...PAGES[input.page - 1] };
    },
  });

  useTool({
    name: "get-active-selection",
    description:
      "Get the text that the person has selected in the survey report, and the page that it is on.",
    annotations: { readOnlyHint: true, untrustedContentHint: true },
    execute: () => ({ page, text: selectedIn(sheet.current) }),
  });

  return (
    <section className="viewer" aria-labelledby="viewer-title">
      <h2 id="viewer-title">Survey report</h2>
      <article id="document" ref={sheet}>
        <h3 id="page-title">{shown?.title}</h3>
        {shown?.paragraphs.map((text) => (
          <p key={text}>{text}</p>
        ))}
      </article>
      <nav aria-label="Pages">
        <button id="previous-page" type="button" disabled={page === 1} onClick={() => setPage(page - 1)}>
          Previous
        </button>
        <span id="page">{`Page ${page} of ${PAGES.length}`}</span>
        <button
          id="next-page"
          type="button"
          disabled={page === PAGES.length}
          onClick={() => setPage(page + 1)}
        >
          Next
        </button>
      </nav>
    </section>
  );
}

import "../../common/src/common.css";
import "./styles.css";
import {
  Bus,
  connectHub,
  type HubStatus,
  hubKey,
  type Move,
  registerTools,
} from "@webmcp-inspector/sdk/manifest";
import { authors, type Cell, getState, handlers } from "./game";

const ROUTES: Record<HubStatus | "webmcp" | "none", string> = {
  webmcp: "Open to agents over WebMCP",
  none: "This browser has no WebMCP",
  connected: "Open to agents through the hub",
  waiting: "Waiting for the hub",
  replaced: "Another copy has taken over",
  refused: "The hub refused this key",
};
const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -9, ArrowDown: 9 };

const element = (id: string) => document.getElementById(id) as HTMLElement;
const cellAt = (index: number): Cell => ({ row: Math.floor(index / 9), col: index % 9 });
const boxOf = ({ row, col }: Cell) => row - (row % 3) + Math.floor(col / 3);

function addButton(parent: string, id: string, onclick: () => void): HTMLButtonElement {
  return element(parent).appendChild(Object.assign(document.createElement("button"), { id, onclick }));
}

function showRoute(route: keyof typeof ROUTES): void {
  element("route").textContent = ROUTES[route];
  element("route").className = route;
}

function describe({ actor, action, params, result }: Move): string {
  const who = actor === "agent" ? "The agent" : "You";
  if (result?.ok === false)
    return actor === "agent" ? `The agent was refused. ${result.error}` : result.error;
  if (action === "newPuzzle") return `${who} started a new puzzle.`;
  return action === "clearCell"
    ? `${who} emptied a cell.`
    : `${who} placed ${(params as { digit: number }).digit}.`;
}

function play(bus: Bus): void {
  let selected = getState().currentPuzzle.flat().indexOf(0);
  const place = (digit: number) => bus.perform("placeNumber", { ...cellAt(selected), digit });
  const erase = () => bus.perform("clearCell", cellAt(selected));
  const cells = Array.from({ length: 81 }, (_, index) => {
    const { row, col } = cellAt(index);
    const cell = addButton("board", `r${row}c${col}`, () => select(index));
    cell.setAttribute("aria-label", `Row ${row}, column ${col}`);
    return cell;
  });
  for (let digit = 1; digit <= 9; digit++)
    addButton("pad", `digit-${digit}`, () => place(digit)).append(`${digit}`);

  function select(index: number): void {
    selected = index;
    render();
    cells[index]?.focus();
  }

  function render(): void {
    const { currentPuzzle, clues, emptyCells, solved } = getState();
    const [digits, here] = [currentPuzzle.flat(), cellAt(selected)];
    cells.forEach((cell, index) => {
      const at = cellAt(index);
      const near = at.row === here.row || at.col === here.col || boxOf(at) === boxOf(here);
      const text = String(digits[index] || "");
      if (cell.textContent !== text) cell.textContent = text;
      cell.setAttribute("aria-description", text || "empty");
      cell.className = `${authors.get(index) ?? ""} ${index === selected ? "selected" : near ? "near" : ""}`;
      cell.tabIndex = index === selected ? 0 : -1;
    });
    const blanks = clues.flat().filter((digit) => !digit).length;
    for (const actor of ["human", "agent"]) {
      const count = [...authors.values()].filter((author) => author === actor).length;
      element(`count-${actor}`).textContent = String(count);
      element(`by-${actor}`).style.width = `${(100 * count) / blanks}%`;
    }
    element("left").textContent = String(emptyCells);
    element("verdict").textContent = solved ? "to go. Solved!" : "to go";
    document.body.classList.toggle("solved", solved);
  }

  element("erase").onclick = erase;
  element("new").onclick = () => bus.perform("newPuzzle");
  element("board").onkeydown = (event) => {
    const step = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) select((selected + step + 81) % 81);
    else if (/^[1-9]$/.test(event.key)) place(Number(event.key));
    else if (["0", "Backspace", "Delete"].includes(event.key)) erase();
    else return;
    event.preventDefault();
  };
  bus.subscribe((move) => {
    element("notice").textContent = describe(move);
    element("notice").className = move.result?.ok ? "" : "refused";
    render();
  });
  element("notice").textContent = "Pick a cell, then a digit.";
  render();
}

async function start(): Promise<void> {
  const key = hubKey();
  const bus = new Bus(await (await fetch("manifest.json")).json(), { getState, handlers });
  play(bus);
  if (key === null) {
    registerTools(bus);
    showRoute("modelContext" in document || "modelContext" in navigator ? "webmcp" : "none");
  } else connectHub(bus, { key, onStatus: showRoute });
}

start();

import type { Actor } from "@webmcp-inspector/sdk/manifest";
import { clash, generate, randomSeed, write } from "./puzzle";

export interface Cell {
  row: number;
  col: number;
}

let clues = generate(
  Math.trunc(Math.abs(Number(new URLSearchParams(location.search).get("seed")))) || randomSeed(),
);
let board = structuredClone(clues);
/** Who filled each cell, by row × 9 + column. */
export const authors = new Map<number, Actor>();

export function getState() {
  const emptyCells = board.flat().filter((digit) => !digit).length;
  return { currentPuzzle: structuredClone(board), clues, emptyCells, solved: emptyCells === 0 };
}

function progress() {
  const { emptyCells, solved } = getState();
  return { emptyCells, solved };
}

function put({ row, col }: Cell, digit: number, by: Actor) {
  if (clues[row]?.[col]) return { ok: false, code: "CLUE", error: "That cell holds a clue." };
  const place = digit && clash(board, row, col, digit);
  if (place) return { ok: false, code: "CLASH", error: `That ${place} already holds ${digit}.` };
  write(board, row, col, digit);
  if (digit) authors.set(row * 9 + col, by);
  else authors.delete(row * 9 + col);
  return progress();
}

export const handlers = {
  placeNumber: ({ digit, ...cell }: Cell & { digit: number }, by: Actor) => put(cell, digit, by),
  clearCell: (cell: Cell, by: Actor) => put(cell, 0, by),
  newPuzzle({ seed }: { seed: number }) {
    clues = generate(seed || randomSeed());
    board = structuredClone(clues);
    authors.clear();
    return progress();
  },
};

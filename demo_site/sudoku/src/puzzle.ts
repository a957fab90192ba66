/** Makes puzzles. game.py makes the same one from the same seed. */

export type Grid = number[][];

const MODULUS = 2147483647;
const NINE = [0, 1, 2, 3, 4, 5, 6, 7, 8];

export const randomSeed = () => 1 + Math.floor(Math.random() * (MODULUS - 1));

/** Where the digit stands already, as seen from a cell. */
export function clash(grid: Grid, row: number, col: number, digit: number): string | undefined {
  const holds = (r: number, c: number) => (r !== row || c !== col) && grid[r]?.[c] === digit;
  if (NINE.some((c) => holds(row, c))) return "row";
  if (NINE.some((r) => holds(r, col))) return "column";
  const [top, left] = [row - (row % 3), col - (col % 3)];
  return NINE.some((at) => holds(top + Math.floor(at / 3), left + (at % 3))) ? "box" : undefined;
}

export function write(grid: Grid, row: number, col: number, digit: number): void {
  grid[row]?.splice(col, 1, digit);
}

export function generate(seed: number): Grid {
  let random = seed;
  function shuffled(count: number): number[] {
    const left = Array.from({ length: count }, (_, at) => at);
    return [...left].flatMap(() => {
      random = (random * 48271) % MODULUS;
      return left.splice(random % left.length, 1);
    });
  }
  const lines = () => shuffled(3).flatMap((band) => shuffled(3).map((line) => band * 3 + line));
  const [rows, cols, digits] = [lines(), lines(), shuffled(9)];
  const grid = rows.map((r) => cols.map((c) => (digits[(r * 3 + Math.floor(r / 3) + c) % 9] ?? 0) + 1));
  // A cell is emptied only while the others force its digit, which keeps the solution unique.
  for (const cell of shuffled(81)) {
    const [row, col] = [Math.floor(cell / 9), cell % 9];
    if (NINE.filter((at) => !clash(grid, row, col, at + 1)).length === 1) {
      write(grid, row, col, 0);
    }
  }
  return grid;
}

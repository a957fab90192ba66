name: sudoku
description: A Sudoku that a person and an agent play together.
domain_knowledge:
  - The puzzle is solved when every row, every column and every 3×3 box holds each digit from 1 to 9 once.
  - Each puzzle has exactly one solution.

actions:
  placeNumber:
    description: Write a digit in a cell of currentPuzzle.
    params:
      row: {type: integer, minimum: 0, maximum: 8, description: "0 is the top row."}
      col: {type: integer, minimum: 0, maximum: 8, description: "0 is the left column."}
      digit: {type: integer, minimum: 1, maximum: 9, description: "The digit to write."}
    constraints:
      - The cell must not hold a clue.
      - The digit must not be in the same row, column or box already.
    effects:
      - currentPuzzle[row][col] becomes digit.
  clearCell:
    description: Empty a cell that was filled by placeNumber.
    params:
      row: {type: integer, minimum: 0, maximum: 8, description: "0 is the top row."}
      col: {type: integer, minimum: 0, maximum: 8, description: "0 is the left column."}
    constraints:
      - The cell must not hold a clue.
    effects:
      - currentPuzzle[row][col] becomes 0.
  newPuzzle:
    description: Give up this puzzle and start another.
    params:
      seed: {type: integer, minimum: 0, maximum: 2147483646, default: 0, description: "The same seed gives the same puzzle. 0 picks one at random."}

state:
  currentPuzzle:
    type: number[][]
    dimensions: [9, 9]
    description: The board by row and then column, with 0 for an empty cell.
  clues:
    type: number[][]
    dimensions: [9, 9]
    description: The board as it began. These cells cannot be changed.
  emptyCells:
    type: number
    description: How many cells are left to fill.
  solved:
    type: boolean
    description: Whether the board is full.

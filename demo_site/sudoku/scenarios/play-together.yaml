name: An agent and a person fill one board
target: demo:sudoku?seed=7
steps:
  - call: placeNumber
    args: {row: 0, col: 1, digit: 2}
    expect:
      changes: [{path: "app.currentPuzzle[0][1]", before: 0, after: 2}]
      parity: true
  - click: "#r0c5"
  - click: "#digit-8"
    expect:
      state: {"app.currentPuzzle[0][5]": 8}
  - call: placeNumber
    args: {row: 0, col: 6, digit: 8}
    expect: {outcome: rejected, error: That row already holds 8., unchanged: [app]}

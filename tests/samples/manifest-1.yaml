version: 1
name: counter
description: Counts.
domain_knowledge: [The count is never negative.]
actions:
  add:
    description: Add to the count.
    params:
      amount: {type: integer, minimum: 1, default: 1}
    constraints: [The count stays under 100.]
    effects: [count grows by amount.]
    domain_knowledge: Small steps are usual.
  unlock:
    description: Set the password.
    params:
      password: {type: string}
  peek:
    description: Read the count.
    read_only: true
state:
  count: {type: integer, description: The count.}
  grid: {type: "number[][]", dimensions: [1, 2]}
  password: {type: string}

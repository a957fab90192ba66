name: The guard refuses an approval whose review is out of date
target: demo:ledger?guard
steps:
  - call: inspect_expense
    args: {id: 481}
    save: review
    expect:
      tools: {present: [approve_reviewed_expense]}
  - fill: "#amount"
    value: "23999"
  - click: "#save"
  - call: approve_reviewed_expense
    args: {token: "${review.token}"}
    expect:
      outcome: rejected
      result: {code: STATE_CHANGED}
      state: {app.expense.status: pending, app.expense.amount: 23999}

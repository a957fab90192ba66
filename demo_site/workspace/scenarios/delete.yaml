name: Deleting the workspace waits for a person
target: demo:workspace
steps:
  - call: delete-active-workspace
    background: true
    save: first
  - click: "#reject"
  - await: first
    expect:
      outcome: rejected
      tools: {present: [filter-orders]}
  - call: delete-active-workspace
    background: true
    save: second
  - click: "#approve"
  - await: second
    expect:
      result: {deleted: Estuary survey}
      tools: {absent: [filter-orders, navigate-document-page]}

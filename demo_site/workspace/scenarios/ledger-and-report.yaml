name: Filter the ledger and turn the report's pages
target: demo:workspace
steps:
  - call: filter-orders
    args: {minimum_amount: 1000, category: hardware}
    expect:
      result: {count: 2, total: 3600}
  - click: "#next-page"
  - call: navigate-document-page
    args: {page: 4}
    expect:
      result: {previous_page: 2, title: Next steps}
  - call: get-active-selection
    expect:
      result: {page: 4, text: ""}
      changes: []

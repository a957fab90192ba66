# webmcp-inspector races demo_site/ledger/approve.race.yaml
# With --target "demo:ledger?guard" the same search is clean.
name: Approve an expense while a person edits it
target: demo:ledger
lanes:
  agent:
    - {call: inspect_expense, args: {id: 481}, save: review}
    - {call: approve_reviewed_expense, args: {token: "${review.token}"}}
  human:
    - {fill: "#amount", value: "23999"}
    - {click: "#save"}

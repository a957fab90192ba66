version: 1
name: Publish while a person renames
target: notebook.html
state: window.model
lanes:
  agent:
    - {call: read_title, save: seen}
    - {call: publish, args: {title: "${seen.title}"}}
  human:
    - click: "#rename"
invariants:
  - name: the count is never negative
    never_below: {app.count: 0}

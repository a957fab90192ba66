name: Publish while a person renames
target: notebook.html
state: window.model
lanes:
  agent:
    - {call: read_title, save: seen}
    - call: publish
      args: {title: '${seen.title}'}
  human:
    - {click: '#rename'}
invariants:
  - name: the count is never negative
    never_below: {app.count: 0.0}
schedule: [agent, human, agent]
finding: {kind: stale-commit, name: publish after read_title, message: 'publish was accepted although click #rename
    had changed what read_title answered.'}

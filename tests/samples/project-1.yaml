target: site
state: window.model
state_url: /api/state
redact: ["app.users[*].email"]
mute: [ui.clock]
parity:
  "#name": app.name
  "#total": {path: app.total, format: cents}
outcomes:
  measure:
    rejected_when: {code: DENIED}
timeout: 20
settle: 3
dialogs: accept
storage_state: login.json
clock: 2026-01-05
seed: 7

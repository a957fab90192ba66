# Files of format version 1 must go on working. Add to this one; never change what is here.
version: 1
name: Every kind of step
description: A sample of format version 1.
target: version-1.html
state: window.model
redact: [app.owner]
mute: [app.ticks]
parity: {"#count": app.count}
clock: 2026-01-05T12:30:00Z
seed: 7
timeout: 30
dialogs: accept
include: _version-1-start.yaml
setup:
  - http: GET version-1.html
    expect: {status: 200, result: {$contains: Sample}}
steps:
  - caption: A step may only speak.
  - call: echo
    args: {answer: no, time: 12:30, day: 2026-01-05, zip: 01234, size: 1.5, literal: "$${x}"}
    save: said
    expect:
      result: {answer: "no", time: "12:30", day: "2026-01-05", zip: "01234", literal: {$length: 4}}
      changes: []
  - call: echo
    args: {whole: "${said.size}", part: "size ${said.size}"}
    capture: {word: '"part": "(\w+)'}
    expect:
      result: {$eq: {whole: 1.5, part: "${word} 1.5"}}
  - call: now
    expect: {result: {date: "2026-01-05T12:30:00.000Z"}}
  - call: add
    args: {by: 2}
    timeout: 20
    expect:
      changes: [ui, {path: app.count, before: 0, after: {$gt: 1, $lte: 2}}]
      unchanged: [app.form]
      parity: true
  - call: add
    args: {by: many}
    force: true
    expect: {outcome: failed, error: {$pattern: (?i)NOT A NUMBER}}
  - {fill: "#text", value: 1.10}
  - {press: "#text", value: End}
  - press: "0"
  - {select: "#size", value: 2}
  - check: "#box"
  - expect:
      state: {app.form: {text: "1.100", size: "2", box: true}, app.nothing: {$absent: true}}
  - {check: "#box", value: false, expect: {state: {app.form.box: false}}}
  - call: ask
    background: true
    save: question
  - click: "#yes"
  - await: question
    expect: {result: {answer: yes}, changes: [app.answers], state: {"app.answers[*]": {$some: yes}}}
  - {call: ask, background: true, save: dropped}
  - cancel: dropped
  - {call: sign, args: {name: "${question.answer}"}, submit: true, expect: {result: {signed: yes}}}
  - {call: where, frame: inner, expect: {result: {place: inner}}}
  - reload: true
    expect: {state: {app.count: 0}}
  - goto: "?plain"
    expect: {tools: {present: [add], absent: [sign]}}
teardown:
  - include: _version-1-start.yaml

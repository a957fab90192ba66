name: Scenario 1 exported
target: http://127.0.0.1:41753/notebook.html
state: window.model
parity: {"#count": app.count}

steps:
  - call: read_title
    expect:
      result: {title: Draft}
      changes: []
      parity: true

  - call: add_chapter
    expect:
      result: {count: 3}
      state:
        app.paragraphs: {$length: 3}
        app.paragraphs[0]: The tide comes in twice a day.
        app.paragraphs[1]:
          $contains: "It is highest when the sun and the moon pull along one line, which they do at the new moon and at the full moon. A week"
        app.paragraphs[2]: Wind can add a metre to either.
        app.count: 3
        storage.local.paragraphs:
          - The tide comes in twice a day.
          - $contains: "It is highest when the sun and the moon pull along one line, which they do at the new moon and at the full moon. A week"
          - Wind can add a metre to either.
      parity: true

  - call: highlight
    args: {colour: gold}
    expect:
      result: {ok: true}
      changes: []
      parity: true

  - call: add_appendix
    expect:
      outcome: failed
      error: There is no appendix.
      changes: []
      parity: true

  - fill: "#line"
    value: Low water is at noon.
    expect:
      state:
        ui.line: Low water is at noon.
      parity: true

  - press: "#line"
    value: Enter
    expect:
      state:
        app.paragraphs: {$length: 4}
        app.paragraphs[3]: Low water is at noon.
        app.count: 4
        storage.local.paragraphs: {$length: 4}
        storage.local.paragraphs[3]: Low water is at noon.
      parity: true

  - select: "#size"
    value: "20px"
    expect:
      state:
        ui.size: "20px"
      parity: true

  - check: "#dark"
    expect:
      state:
        ui.dark: true
      parity: true

  - click: "#fold"
    expect:
      parity: true

  - click: "#fold"
    expect:
      state:
        ui.items:
          -   - The tide comes in twice a day.
              - $contains: "It is highest when the sun and the moon pull along one line, which they do at the new moon and at the full moon. A week"
              - Wind can add a metre to either.
              - Low water is at noon.
      parity: true

  - click: "#break"
    expect:
      parity: true

  - reload: true
    expect:
      state:
        ui.line: ""
        ui.size: "16px"
        ui.dark: false
      parity: true

  - click: "#rename"
    expect:
      state:
        app.title: Tides
      parity: true

  - call: publish
    args: {title: Tides}
    expect:
      result: {ok: true}
      state:
        app.published: Tides
      parity: true

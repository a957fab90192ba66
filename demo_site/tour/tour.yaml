# webmcp-inspector tour
name: WebMCP Inspector
target: demo:store
timeout: 30
steps:
  - caption: This shop offers tools to AI agents through WebMCP. The inspector shows what each call really did. Everything in this tour runs for real.
    show: [Page, Changes]
    expect:
      tools: {present: [redux_initialize_agent, search_products]}
      state: {app.screen: home}

  - caption: An agent starts by asking the site to introduce itself. It learns the screens, the workflows and what it must not do.
    show: [Map, Changes]
    call: redux_initialize_agent
    expect:
      result: {screen: {id: home}, workflows: {$length: 3}}

  - caption: The agent searches for a lamp. On the right is more than its answer — every value that the call changed, before and after.
    show: [Page, Changes]
    call: search_products
    args: {query: lamp}
    expect:
      result: {products: {$some: {id: lamp}}}
      state: {app.screen: results}

  - caption: It selects one. The page moves on, just as if a person had clicked.
    call: view_product
    args: {id: lamp}
    expect:
      state: {app.screen: product}

  - caption: It puts two in the cart. The total goes from 0 to 9800 cents, in the state and on the screen.
    call: add_to_cart
    args: {id: lamp, quantity: 2}
    expect:
      changes: [{path: app.cart.total, before: 0, after: 9800}]
      tools: {present: [begin_checkout]}

  - caption: It goes back to the shop, then to the cart again. The map traces its path over the screens that the site declares.
    show: Map
    call: continue_shopping
  - call: view_cart

  - caption: Now we assert the screen, the item, the quantity and the total. Parity checks that the page shows those same values.
    show: [Page, Parity]
    expect:
      state:
        app.screen: cart
        app.cart.items: [{id: lamp, quantity: 2}]
        app.cart.total: 9800
      parity: true

  - caption: The shop's own Agent view, built on the SDK, shows a customer what their agent can see and do.
    show: [Page, Changes]
    click: "#agent-view-toggle"
    expect:
      state: {app.agent_view: true}

  - caption: The customer's agent consults the shop's private agent. Only a message goes in, and only a reply comes out.
    click: "#agent-view-close"
  - call: request_consultation
    args: {message: I need a lamp under $60}
    save: asked
    expect:
      state:
        app.consultation.last_message: {$contains: Paper lantern}

  - caption: It continues by thread_id, and “the cheaper one” is understood. Each message is linked to the call that brought it.
    show: Conversation
    call: get_consultation_status
    args: {thread_id: "${asked.thread_id}"}
    expect:
      result: {status: answered}
  - call: continue_consultation
    args: {thread_id: "${asked.thread_id}", message: "Can the cheaper one arrive by Friday?"}
    expect:
      state:
        app.consultation.threads[0].messages: {$length: 4}
        app.consultation.last_message: {$contains: Paper lantern}

  - caption: A person joins the same thread in Breeze, the shop's chat. The timeline has a lane for each of the three voices.
    show: Page
    fill: "#breeze-input"
    value: Is the dome lamp in stock?
  - click: "#breeze-send"
    expect:
      state:
        app.consultation.threads[0].messages[4].actor: human
        app.consultation.last_message: {$contains: Dome table lamp in stock}
      parity: true

  - caption: A consultation has no screen of its own. The map follows it as a workflow, now walked from end to end.
    show: Map

  - caption: We plant a bug, and Breeze drops the newest reply. No call fails and the state is right, but parity sees that the screen is wrong.
    show: [Page, Parity]
    check: "#bug-lost-reply"
    expect:
      parity: false

  - caption: With the bug gone, screen and state agree again. The red ring on the timeline keeps the step at which they did not.
    check: "#bug-lost-reply"
    value: false
    expect:
      parity: true

  - caption: Last, another site. An agent approves an expense while a person edits it. The inspector plays every order of their steps, and finds one that approves an amount that nobody reviewed.
    show: ../ledger/approve.race.yaml

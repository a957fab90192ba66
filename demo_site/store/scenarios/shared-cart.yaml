name: A person and an agent share one cart
target: demo:store
steps:
  - fill: "#query"
    value: lamp
  - press: "#query"
    value: Enter
  - click: "#add-lamp"
  - call: set_quantity
    args: {id: lamp, quantity: 2}
    expect:
      state: {app.cart.total: 9800}
      parity: true
  - click: "#more-lamp"
  - call: get_cart
    expect:
      result: {cart: {count: 3}}
      unchanged: [app]
  - call: remove_from_cart
    args: {id: lamp}
    expect:
      state: {app.cart.items: {$length: 0}}
      parity: true
  - call: continue_shopping
    expect:
      state: {app.screen: home}

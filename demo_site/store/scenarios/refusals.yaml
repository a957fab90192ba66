name: The store refuses what is out of order
target: demo:store
setup:
  - call: add_to_cart
    args: {id: lamp}
steps:
  - call: place_order
    expect: {outcome: rejected, unchanged: [app.cart]}
  - call: add_to_cart
    args: {id: unicorn}
    expect:
      error: {$contains: no product}
      unchanged: [app.cart]
  - call: set_quantity
    args: {id: lamp, quantity: 0}
    force: true
    expect: {outcome: rejected, unchanged: [app.cart]}

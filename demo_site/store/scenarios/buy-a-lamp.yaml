name: An agent buys a lamp, and a person approves
target: demo:store
steps:
  - call: search_products
    args: {query: lamp}
    save: found
    expect:
      result: {count: {$gte: 1}, products: {$some: {id: lamp}}}
      state: {app.screen: results}
  - call: view_product
    args: {id: "${found.products[0].id}"}
    save: viewed
  - call: add_to_cart
    args: {id: "${viewed.product.id}"}
    expect:
      changes: [{path: app.cart.total, before: 0, after: "${viewed.product.price}"}]
      parity: true
  - call: begin_checkout
    args: {email: ada@example.test}
    expect:
      tools: {present: [set_address], absent: [search_products]}
  - call: set_address
    args: {name: Ada Example, street: 12 Harbour Row, city: Leeds, postcode: LS1 4AP}
  - call: place_order
    save: order
    expect: {outcome: waiting, unchanged: [app.orders]}
  - click: "#approve"
  - await: order
    expect:
      result: {order: {total: "${viewed.product.price}"}}
      state: {app.screen: confirmation, app.cart.items: []}
      parity: true

- expect:
    state: {app.count: {$type: number}}

format: 1
id: bench-one-field
open: [http://127.0.0.1:8040/]
params:
  part: { example: '00123' }
steps:
  - do: type
    text: "{{part}}\n"
    replace: true
    target: { role: entry, name: Part, field: line }
    in: { application: browser, page: http://127.0.0.1:8040/ }
end:
  sent: [POST http://127.0.0.1:8040/orders]
  shows: ['Part {{part}} saved']

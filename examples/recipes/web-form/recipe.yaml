# Enters each row of orders.csv into the form that site.js serves.
format: 1
id: example-web-form
task: Enter an order into the order form, and save it.
open:
  - http://127.0.0.1:8040/
needs:
  hosts: [127.0.0.1:8040]
params:
  customer: { example: Acme Ltd, required: true }
  part: { example: '00123', required: true }
  note: { example: Urgent }
steps:
  - do: left_click
    target: { role: entry, name: Customer }
    in: &form { application: browser, page: http://127.0.0.1:8040/ }

  - do: type
    text: '{{customer}}'
    replace: true
    target: { role: entry, name: Customer, field: line }
    in: *form

  - do: left_click
    target: { role: entry, name: Part number }
    in: *form

  - do: type
    text: '{{part}}'
    replace: true
    target: { role: entry, name: Part number, field: line }
    in: *form

  - do: left_click
    target: { role: entry, name: Note }
    in: *form

  - do: type
    text: '{{note}}'
    replace: true
    target: { role: entry, name: Note, field: document }
    in: *form

  - do: left_click
    target: { role: push button, name: Save order }
    in: *form
end:
  sent:
    - POST http://127.0.0.1:8040/orders
  shows:
    - Order * saved

# Adds each row of parts.csv below the last one in stock.fods.
format: 1
id: example-calc
task: Add a part to the end of the stock list, and save it.
open:
  - stock.fods
params:
  part: { example: A-100, required: true }
  description: { example: Wing nut }
  count: { example: '12', number: true }
steps:
  - do: key
    keys: ctrl+End
    target: &cell { field: document }
    in: &sheet { application: calc, window: stock.fods - LibreOffice Calc }

  - { do: key, keys: Home, target: *cell, in: *sheet }

  - { do: key, keys: Down, target: *cell, in: *sheet }

  - do: type
    text: "{{part}}\t{{description}}\t{{count}}\n"
    target: *cell
    in: *sheet

  - { do: key, keys: ctrl+s, target: *cell, in: *sheet }
end:
  files:
    - stock.fods

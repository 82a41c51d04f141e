# Adds a status line to each file that reports.jsonl names.
format: 1
id: example-files
task: Add a Status line to the end of a report, and save it.
open:
  - '{{file}}'
params:
  file: { example: north.txt }
  status: { example: approved, required: true }
steps:
  - do: key
    keys: ctrl+End
    target: &text { field: document }
    in: &editor { application: editor, window: '*{{file}} - Mousepad' }

  - do: type
    text: "Status: {{status}}\n"
    target: *text
    in: *editor

  - { do: key, keys: ctrl+s, target: *text, in: *editor }
end:
  files:
    - '{{file}}'

# yaml-language-server: $schema=../schemas/task.schema.json
# deskhand run examples/task.yaml --workspace DIR
version: 1
task: Add the line 'Checked' to the end of notes.txt, and save it.
system: Change nothing that the task does not name.
open: [notes.txt]
policy: strict
maxTurns: 20
maxCost: 1
check: grep -qx Checked notes.txt

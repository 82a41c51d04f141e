/** What `policy init` writes. As it stands, it decides as the preset `default` does. */
export function policyTemplate(schemaUrl: URL): string {
  return `# yaml-language-server: $schema=${schemaUrl.href}
# Use this file with --policy, and test it with "deskhand policy check".
version: 1

# default, strict or view-only. Everything below changes that preset.
extends: default

# Hosts to read from. A request that sends data waits for a person.
allow:
  # - intranet.example.com
  # - '*.example.org:8443'

# Hosts to send to without asking. Paying and accepting terms still ask.
allowSend:
  # - tickets.example.com

# Requests that only read, although they have a body.
readRoutes:
  # - POST intranet.example.com/api/search

# Tools to turn on.
tools:
  # - bash
  # - editor

# Further words that make a button sensitive: pay, terms, change, publish or send.
labels:
  # pay: [settle invoice]

# Of the rules that match, the strictest wins: allow < ask < deny < stop.
# A rule can match action, application, window, host, control, path, text, key and tool.
# Every condition must hold. A pattern covers the whole value, and * stands for any text.
rules:
  # - name: no-payroll
  #   effect: deny
  #   reason: Payroll is not part of this job.
  #   path: payroll
  #   examples:
  #     match:
  #       - { action: open, path: payroll/june.ods, expect: deny }
  #     noMatch:
  #       - { action: open, path: invoices/june.ods }
`;
}

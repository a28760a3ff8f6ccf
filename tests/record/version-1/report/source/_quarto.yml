# Every report's source/ folder starts from this file. Paths are relative to that folder.
project:
  type: default
  render: [report.qmd]

engine: markdown
# Quotes and dashes stay as typed, and no heading becomes a cross-reference by its name.
from: markdown-smart-auto_identifiers
filters:
  - at: pre-ast
    path: style/report.lua

format:
  html:
    template: style/page.html
    template-partials: [style/report.css]
    minimal: true
    theme: none
    embed-resources: true
    section-divs: false
    format-links: false
    html-table-processing: none
  typst:
    template: style/page.typ
    shift-heading-level-by: 0
  docx:
    reference-doc: style/reference.docx

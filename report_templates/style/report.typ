// The look of the PDF. Both engines call `report`, `styled`, `data-table` and `picture`.

#let ink = rgb("#1b2430")
#let muted = rgb("#525d6b")
#let accent = rgb("#17456e")
#let hairline = 0.4pt + rgb("#c9d0d8")
#let tones = (good: rgb("#0b6345"), doubt: rgb("#8a5200"), bad: rgb("#a8231b"), neutral: muted)

// The section that runs on from the page before, so that a loose page still names its analyte.
#let running-section() = {
  let sections = heading.where(level: 2)
  let next = query(sections.after(here())).at(0, default: none)
  let place = if next != none { next.location().position() }
  let opens-page = place != none and place.page == here().page() and place.y < 25mm
  let last = query(sections.before(here())).at(-1, default: none)
  if last != none and not opens-page { last.body }
}

// The room that the title leaves for a logo.
#let logo-room = state("logo-room", 0pt)

// The logo stands beside the title and rises into the margin, so it takes no height from page one.
#let logo(path, alt) = context {
  let natural = measure(image("/" + path, height: 14mm))
  let width = calc.min(natural.width, 45mm)
  place(top + right, dy: -8mm, box(height: 14mm, align(bottom, image("/" + path, alt: alt, width: width))))
  logo-room.update(width + 5mm)
}

#let report(title: [], footer: [], id: [], paper: "a4", fonts: (), body) = {
  set document(title: title)
  set text(font: fonts, size: 8.5pt, fill: ink, lang: "en", region: "gb", hyphenate: false, ligatures: false)
  set par(leading: 0.62em, spacing: 0.95em)
  set list(indent: 1pt, body-indent: 6pt, spacing: 0.8em, marker: text(fill: muted)[•])
  set enum(spacing: 0.8em)
  set smartquote(enabled: false)
  // The title is given in full on page one, so the margins hold one line of it.
  let one-line(words) = block(height: 1em, width: 100%, inset: (top: 1.5pt), outset: (bottom: 2pt), clip: true, words)
  set page(
    paper: if paper == "letter" { "us-letter" } else { paper },
    margin: (x: 19mm, top: 17mm, bottom: 17mm),
    header: context if here().page() > 1 {
      set text(7pt, muted)
      grid(columns: (3fr, 2fr), column-gutter: 2em, one-line(title), one-line(align(right, running-section())))
    },
    footer: context {
      set text(7pt, muted)
      grid(
        columns: (1fr, auto, auto),
        column-gutter: 2em,
        inset: (top: 4pt),
        grid.hline(stroke: hairline),
        one-line(footer),
        pad(top: 1.5pt, id),
        pad(top: 1.5pt)[Page #here().page() of #counter(page).final().first()],
      )
    },
  )
  show heading: set text(fill: accent)
  show heading.where(level: 1): set text(size: 15pt)
  show heading.where(level: 1): set block(above: 0pt, below: 9pt)
  show heading.where(level: 1): set par(leading: 0.45em)
  show heading.where(level: 1): it => context block(inset: (right: logo-room.get()), it.body)
  show heading.where(level: 2): set text(size: 11pt)
  show heading.where(level: 2): set block(above: 14pt, below: 7pt)
  show heading.where(level: 3): set text(size: 9.2pt)
  show heading.where(level: 3): set block(above: 14pt, below: 7pt)
  show heading.where(level: 4): set text(size: 8.5pt, fill: ink)
  show link: set text(fill: accent)
  body
}

// Lets a long ID wrap without adding a character to it. The outer box keeps a word whole where it fits.
#let long-word(word) = {
  let letters = word.clusters()
  if letters.len() > 70 { letters.join(box()) } else { box(letters.join(box())) }
}

#let verdict(tone, body) = block(
  width: 100%,
  inset: (x: 11pt, y: 8pt),
  above: 9pt,
  below: 9pt,
  fill: tone.lighten(93%),
  stroke: (left: 3.5pt + tone),
  {
    show strong: set text(size: 12pt, fill: tone)
    set text(size: 9pt)
    body
  },
)

// Set closely, so that two share a page. It is split only if no page could hold it.
#let experiment(body) = {
  let close = {
    set text(size: 7.7pt)
    set par(spacing: 6pt, leading: 0.5em)
    set table.cell(inset: (y: 2.2pt))
    body
  }
  block(above: 14pt, layout(room => block(breakable: measure(close, width: room.width).height > room.height, close)))
}

// `kind` is the class of a div or a span, less its "mc-".
#let styled(kind, body) = if kind in tones {
  text(fill: tones.at(kind), weight: "bold", body)
} else if kind.starts-with("verdict-") {
  verdict(tones.at(kind.trim("verdict-", at: start)), body)
} else if kind == "byline" {
  block(width: 100%, inset: (bottom: 8pt), stroke: (bottom: 1.2pt + accent), text(fill: muted, body))
} else if kind == "detail" {
  linebreak() + text(size: 0.9em, fill: muted, weight: "regular", body)
} else if kind == "interval" {
  box(text(fill: muted, body))
} else if kind == "whole" {
  box(body)
} else if kind in ("note", "scope") {
  block(above: 7pt, sticky: kind == "scope", text(size: 7.2pt, fill: muted, body))
} else if kind == "lead" {
  block(sticky: true, body)
} else if kind == "figure" {
  block(breakable: false, width: 100%, above: 9pt, below: 9pt, text(size: 7.4pt, fill: muted, body))
} else if kind == "condensed" {
  set par(spacing: 0.8em, leading: 0.55em)
  text(size: 7.4pt, body)
} else if kind in ("fine-lead", "fine-print") {
  set par(leading: 0.45em)
  block(above: 5pt, below: 5pt, breakable: false, sticky: kind == "fine-lead", text(size: 6.5pt, body))
} else if kind == "fold" {
  show heading: set block(above: 11pt, below: 5pt)
  block(above: 11pt, body)
} else if kind == "small-print" {
  text(size: 7.7pt, body)
} else if kind == "together" {
  block(breakable: false, body)
} else if kind == "whole-section" {
  block(breakable: false, above: 14pt, body)
} else if kind == "paged-links" {
  show link: it => box(it + context text(fill: muted)[~p.~#locate(it.dest).page()])
  body
} else if kind == "experiment" {
  experiment(body)
} else if kind == "before-sign-off" {
  block(sticky: true, above: 17pt, body)
} else if kind == "sign-off" {
  block(breakable: false, above: 16pt, [#metadata(none)<sign-off>] + body)
} else if kind == "unless-sign-off-opens-page" {
  context if query(<sign-off>).all(mark => mark.location().position().y > 35mm) { body }
} else if kind == "new-page" {
  pagebreak(weak: true)
} else {
  body
}

#let picture(path, alt, width) = layout(room => {
  box(width: 100%, align(center, image("/" + path, alt: alt, width: calc.min(width, room.width))))
})

#let gap(head) = if head.len() > 10 { 1.5pt } else { 4pt }

#let ruled(widths, aligns, head, rows, padding) = table(
  columns: widths.map(share => share * 1fr),
  align: (x, y) => aligns.at(x) + if y == 0 { bottom } else { top },
  inset: (x, y) => (
    // Words that follow a column of numbers need more room.
    left: if x > 0 and aligns.at(x) == left and aligns.at(x - 1) == right { 2.5 * padding } else { gap(head) },
    right: gap(head),
    y: if y == 0 { calc.min(4pt, 1.3 * padding) } else { padding },
  ),
  fill: (_, y) => if y == 0 { rgb("#edf1f5") },
  stroke: (_, y) => (bottom: if y == 0 { 0.6pt + accent } else { hairline }),
  table.header(..head.map(cell => text(size: 0.94em, weight: "bold", fill: accent, cell))),
  ..rows.flatten(),
)

// An analyte's or a subgroup's first three cells span its limits, which then stay on one page.
#let spanned(rows) = rows.enumerate().map(((at, row)) => {
  if row.first() == [] { return row.slice(3) }
  let span = 1
  while at + span < rows.len() and rows.at(at + span).first() == [] { span += 1 }
  row.slice(0, 3).map(cell => table.cell(rowspan: span, breakable: span > 12, cell)) + row.slice(3)
})

#let plain(words) = if words.has("text") {
  words.text
} else if words.has("children") {
  words.children.map(plain).sum(default: "")
} else if words.has("body") {
  if words.body == none { "" } else { plain(words.body) }
} else if words.has("child") {
  plain(words.child)
} else { " " }

// Typst has no form fields, so a link marks the place, and mcreport then turns the link into a field.
// A plain `quarto render` has no such step, and leaves the marks out.
#let mark-fields = state("mark-fields", false)

// The last two cells of a sign-off row, signature and date, are one field named after the first cell.
#let signature-field(row) = if row.len() < 3 or row.slice(-2) != ([], []) { row } else {
  let room = box(width: 100%, height: 23.5pt)
  let address = "signature-field:" + array(bytes(plain(row.first()))).map(str).join("-")
  let field = context if mark-fields.get() { link(address, room) } else { room }
  row.slice(0, -2) + (table.cell(colspan: 2, inset: 0pt, field),)
}

#let data-table(kind, widths, aligns, head, rows) = {
  let dense = kind in ("dense", "summary", "lists")
  set text(size: if kind == "listing" { 6.8pt } else if kind == "fine" or head.len() > 10 { 6.5pt } else if dense { 7.2pt } else { 7.7pt })
  set par(leading: 0.5em)
  // A row stays on one page, except where a user's text could make it taller than that.
  set table.cell(breakable: kind in ("remarks", "long-listing", "lists"))
  // On paper a link is of no use without its page.
  show link: it => if kind == "summary" { it + h(0.4em) + h(1fr) + context text(fill: muted)[p.~#locate(it.dest).page()] } else { it }
  if kind == "listing" {
    // Narrow rows go side by side, in blocks short enough to be read in order.
    let abreast = if head.len() <= 4 and rows.all(row => plain(row.first()).len() <= 8) { 3 } else { 2 }
    for chunk in rows.chunks(20 * abreast) {
      let parts = chunk.chunks(calc.ceil(chunk.len() / abreast))
      let tables = parts.map(part => ruled(widths, aligns, head, part, 2.6pt))
      block(breakable: false, grid(columns: (1fr,) * abreast, column-gutter: 12pt, ..tables))
    }
  } else {
    let padding = if kind == "signatures" { 9pt } else if kind == "fine" { 2pt } else if dense { 3pt } else { 3.4pt }
    if kind == "summary" { rows = spanned(rows) }
    if kind == "signatures" { rows = rows.map(signature-field) }
    // A short table stays on one page, unless a user's text could make it tall.
    let whole = rows.len() <= 12 and kind in ("table", "dense", "fine", "facts") and rows.flatten().map(plain).sum(default: "").len() < 1500
    let spacing = if kind == "fine" { (above: 5pt, below: 5pt) } else { (:) }
    block(breakable: not whole, ..spacing, ruled(widths, aligns, head, rows, padding))
  }
}

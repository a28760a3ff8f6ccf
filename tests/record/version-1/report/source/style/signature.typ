// What `mcreport sign` shows in a sign-off row, over the columns Signature and Date.

#let given = sys.inputs
#set page(width: float(given.width) * 1pt, height: float(given.height) * 1pt, margin: (x: 4pt, y: 0pt), fill: none)
#set text(font: "DejaVu Sans", size: 7pt, fill: rgb("#1b2430"), ligatures: false)

// One line, made smaller where it would not fit: nothing of a name or a meaning may be cut off.
#let fitted(words) = layout(room => {
  let width = measure(words).width
  scale(calc.min(1, room.width / calc.max(width, 1pt)) * 100%, origin: left, reflow: true, box(width: width + 1pt, words))
})

#let (day, ..time) = given.time.split(" ")
#pdf.artifact(align(horizon, grid(
  columns: (2fr, 1fr),
  column-gutter: 4pt,
  row-gutter: 4pt,
  fitted[Digitally signed by *#given.name*], pad(left: 2.7pt, day),
  fitted[Meaning: #given.meaning], pad(left: 2.7pt, time.join(" ")),
)))

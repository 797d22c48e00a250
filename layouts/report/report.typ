// The PDF report. Everything arrives as data, so users' text is never read as markup.
#let report = json(bytes(sys.inputs.report))
#let (muted, rule, accent) = (rgb("#55626f"), rgb("#c9d1d9"), rgb("#0b5cad"))

#set document(title: report.title, date: none)
#set page(paper: "a4", margin: (x: 20mm, y: 19mm), footer: context {
  set text(8pt, muted)
  grid(columns: (1fr, auto), gutter: 1em, report.title, counter(page).display("1 of 1", both: true))
})
#set text(font: "Inter", size: 9.5pt, fill: rgb("#17212b"), hyphenate: false)
#set heading(numbering: "1")
#show heading: it => block(above: 2em, below: 1em, sticky: true, text(13pt, accent, weight: 600, it))

#let caption(part) = block(sticky: true, above: 1.7em, below: 0.7em, text(9pt, weight: 600, part.label + ". " + part.title))
#let note(part) = if part.note != "" { block(above: 0.7em, below: 1.6em, text(8pt, muted, part.note)) }

#let numbers(piece) = {
  set text(7.5pt, number-width: "proportional")
  table(
    columns: piece.widths.map(width => width * 1fr),
    align: piece.numeric.map(numeric => if numeric { right } else { left }),
    inset: (x: 3.5pt, y: 3.2pt),
    stroke: (x, y) => (bottom: if y == 0 { 0.6pt + muted } else { 0.3pt + rule }),
    table.header(..piece.header.map(name => table.cell(align: bottom, text(muted, weight: 600, name)))),
    ..piece.rows.flatten().map(cell => table.cell(breakable: false, cell)),
  )
}

#block(text(21pt, weight: 600, report.title))
#text(muted, report.subtitle)
#for line in report.remarks.split("\n") { par(line) }

#for section in report.sections {
  heading(section.title)
  for part in section.blocks {
    if "text" in part {
      if part.lead { block(sticky: true, text(11pt, weight: 600, part.text)) } else { par(part.text) }
    } else if "svg" in part {
      block(breakable: false, above: 1.7em, {
        caption(part)
        align(center, image(bytes(part.svg), format: "svg", alt: part.title, width: part.width * 100%))
        note(part)
      })
    } else {
      caption(part)
      // A short table stays whole, with its note below. A long one may break, so its note comes first.
      let long = part.pieces.len() > 1 or part.pieces.first().rows.len() > 16
      if long and part.note != "" { block(sticky: true, below: 0.7em, text(8pt, muted, part.note)) }
      for piece in part.pieces {
        block(breakable: piece.rows.len() > 16, sticky: not long and part.note != "", numbers(piece))
      }
      if not long { note(part) }
    }
  }
}

// The PDF report. Everything arrives as data, so users' text is never read as markup.
#let report = json(bytes(sys.inputs.report))
#let (muted, rule, accent) = (rgb("#55626f"), rgb("#c9d1d9"), rgb("#0b5cad"))

#set document(title: report.title, date: none)
#set page(paper: "a4", margin: (x: 20mm, y: 19mm), footer: context {
  set text(8pt, muted)
  grid(columns: (1fr, auto), gutter: 1em, report.title, counter(page).display("1 of 1", both: true))
})
#set text(font: "Inter", size: 9.5pt, fill: rgb("#17212b"), hyphenate: false)
#show heading: it => text(13pt, accent, weight: 600, it.body)

#let (page-width, page-height) = (170mm, 258mm)
#let least-scale = 0.75 // That a figure shrinks to, to fit what is left of a page.

#let caption(part) = text(9pt, weight: 600, part.label + ". " + part.title)
#let note(part) = text(8pt, muted, part.note)

#let numbers(piece, size) = {
  set text(size, number-width: "proportional")
  table(
    columns: piece.widths.map(width => width * 1fr),
    align: piece.numeric.map(numeric => if numeric { right } else { left }),
    inset: (x, y) => (left: if x > 0 and piece.numeric.at(x - 1) and not piece.numeric.at(x) { 7pt } else { 3.5pt }, right: 3.5pt, y: 3.2pt),
    stroke: (x, y) => (bottom: if y == 0 { 0.6pt + muted } else { 0.3pt + rule }),
    table.header(..piece.header.map(name => table.cell(align: bottom, text(muted, weight: 600, name)))),
    ..piece.rows.flatten().map(cell => table.cell(breakable: false, cell)),
  )
}

// A sticky item stays with the next. A figure has a `draw`, which takes a scale.
#let item(body, gap, sticky: false, breakable: false, draw: none) = (
  (body: body, gap: gap, sticky: sticky, breakable: breakable, draw: draw),
)

#let of-paragraph(part) = if part.role == "heading" {
  item(text(11pt, accent, weight: 600, part.text), 18pt, sticky: true)
} else if part.role == "point" {
  item(list(part.text), 8pt)
} else if part.lead {
  item(text(11pt, weight: 600, part.text), 11pt, sticky: true)
} else {
  item(par(part.text), 11pt, breakable: true)
}

#let of-exhibit(part, size) = {
  item(caption(part), 17pt, sticky: true)
  let noted = part.note != ""
  if "svg" in part {
    let draw(scale) = align(center, image(bytes(part.svg), format: "svg", alt: part.title, width: scale * page-width))
    item(draw(1), 6pt, sticky: noted, draw: draw)
    if noted { item(note(part), 6pt) }
  } else {
    // A short table stays whole, with its note below. A long one may break, so its note comes first.
    let long = part.pieces.len() > 1 or part.pieces.first().rows.len() > 16
    if long and noted { item(note(part), 6pt, sticky: true) }
    for piece in part.pieces {
      item(numbers(piece, size), 6pt, sticky: noted and not long, breakable: piece.rows.len() > 16)
    }
    if noted and not long { item(note(part), 6pt) }
  }
}

#let of-section(section) = {
  if section.heading != "" { item(heading(section.heading), 24pt, sticky: true) }
  for part in section.blocks {
    if "text" in part { of-paragraph(part) } else { of-exhibit(part, if section.heading == "" { 8.5pt } else { 7.5pt }) }
  }
}

// Keeps count of how full the page is, so that a figure which nearly fits is shrunk, and leaves no large gap.
#let flowed(items) = context {
  let (used, sure, group) = (0pt, true, ())
  for each in items {
    group.push(each + (height: measure(each.body, width: page-width).height))
    if each.sticky and each != items.last() { continue }
    let height = group.map(it => it.gap + it.height).sum()
    let plot = group.find(it => it.draw != none)
    let scale-for(room) = if plot == none { 1 } else { calc.min(1, 1 - (height - room + 4pt) / plot.height) }
    let fits = used + height <= page-height or (plot != none and scale-for(page-height - used) >= least-scale)
    let last = group.last().height
    let breaks = each.breakable and last > 90pt and used + height - last + 60pt < page-height
    if not fits and not breaks {
      if sure or plot != none {
        pagebreak(weak: true)
        sure = true
      }
      used = -group.first().gap
    }
    let scale = calc.max(scale-for(page-height - used), 0.3)
    used += height - if plot == none { 0pt } else { (1 - scale) * plot.height }
    while used > page-height { // A long table loses up to a row at a break, and repeats its header.
      used -= page-height - 70pt
      sure = false
    }
    for it in group {
      let body = if it.draw == none { it.body } else { (it.draw)(scale) }
      block(above: it.gap, below: 0pt, width: 100%, sticky: it.sticky, breakable: it.breakable, body)
    }
    group = ()
  }
}

#let opening = {
  item(text(21pt, weight: 600, report.title), 0pt)
  item(text(muted, report.subtitle), 11pt)
  for line in report.remarks.split("\n") { if line != "" { item(par(line), 11pt, breakable: true) } }
}
#let parts = report.sections.map(of-section)
#if report.sections.len() > 0 and report.sections.first().heading == "" {
  flowed(opening + parts.first())
  if parts.len() > 1 {
    pagebreak()
    flowed(parts.slice(1).join())
  }
} else {
  flowed(opening + parts.join())
}

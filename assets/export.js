// Exports. The server lays a figure out, and Plotly draws it here, so no other program is needed.
(() => {
  const PNG_DPI = 300, PNG_SCALE = PNG_DPI / 96;
  let offered, fontStyle;

  const dataUrl = (blob) => new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(reader.result);
    reader.readAsDataURL(blob);
  });

  // A picture cannot reach the page's fonts, so it carries its own.
  async function withFonts(svg) {
    fontStyle ??= (await Promise.all(Object.entries({ Regular: 400, SemiBold: 600 }).map(async ([face, weight]) => {
      const url = await dataUrl(await (await fetch(`/assets/fonts/Inter-${face}.otf`)).blob());
      return `@font-face{font-family:Inter;font-weight:${weight};src:url(${url})}`;
    }))).join("");
    return svg.replace(/<svg[^>]*>/, (tag) => `${tag}<style>${fontStyle}</style>`);
  }

  async function drawSvg(plot) {
    const { width, height, meta: { scale } } = plot.layout;
    return (await tradespace.plotly()).toImage(plot, { format: "svg", imageDataOnly: true, width, height, scale });
  }

  function crc32(bytes) {
    let crc = ~0;
    for (const byte of bytes) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc >>> 0;
  }

  // A canvas writes no resolution, and a word processor would then place the picture at three times its size.
  function withResolution(png) {
    const HEADER_BYTES = 33, perMetre = Math.round(PNG_DPI / 0.0254);
    const chunk = new Uint8Array(21), fields = new DataView(chunk.buffer);
    fields.setUint32(0, 9); // The length of the data.
    chunk.set(new TextEncoder().encode("pHYs"), 4);
    fields.setUint32(8, perMetre);
    fields.setUint32(12, perMetre);
    fields.setUint8(16, 1); // The unit is the metre.
    fields.setUint32(17, crc32(chunk.subarray(4, 17)));
    return new Blob([png.slice(0, HEADER_BYTES), chunk, png.slice(HEADER_BYTES)], { type: png.type });
  }

  async function png(svg) {
    const image = new Image();
    image.src = await dataUrl(new Blob([svg], { type: "image/svg+xml" }));
    await image.decode();
    const canvas = new OffscreenCanvas(Math.round(image.width * PNG_SCALE), Math.round(image.height * PNG_SCALE));
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return withResolution(await canvas.convertToBlob());
  }

  async function picture(plot, format) {
    const svg = await drawSvg(plot);
    if (format === "pdf") return (await tradespace.ask(tradespace.url("figure.pdf"), { svg })).file;
    return format === "svg" ? withFonts(svg) : png(await withFonts(svg));
  }

  async function reportPdf({ earlier, name }) {
    await tradespace.flush();
    const { plots, digest } = await tradespace.ask(tradespace.url("report/plots"), { earlier }), svgs = [];
    for (const plot of plots) {
      tradespace.notify(`Drawing figure ${svgs.length + 1} of ${plots.length}…`, true);
      svgs.push(await drawSvg(plot));
    }
    await tradespace.commands.request({ route: "report.pdf", body: { earlier, digest, svgs, name: `${name}.pdf` } });
  }

  Object.assign(tradespace.commands, {
    offerExport(action) {
      offered = action;
      document.querySelector("#export .pictures").hidden = !action.plotted;
      tradespace.commands.openDialog({ dialog: "export" });
    },
    pinFigure: ({ fields }, control) =>
      tradespace.commands.request({ route: "pin", body: { kind: offered.kind, options: offered.options, ...fields } }, control),
    reportPdf: (action) => tradespace.aheadOfPlots(() => reportPdf(action)),
    async exportAs({ format }) {
      await tradespace.flush();
      const size = document.querySelector("#export [name=size]").value;
      const { title, content } = await tradespace.ask(tradespace.url("figure"), { kind: offered.kind, options: offered.options, size, format });
      const name = `${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80).replace(/^-|-$/g, "")}.${format}`;
      if (format === "cells" || format === "latex") await tradespace.commands.copy({ text: content });
      else tradespace.download(format === "csv" ? content : await picture(content, format), name);
      tradespace.commands.closeDialog();
    },
  });
})();

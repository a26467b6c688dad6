/**
 * The collection's drawing functions, on a canvas. `memory` reads the puzzle's texts, numbers and
 * colours. Each function's first argument is a handle that is of no use here.
 */
function drawingOn(canvas, statusBar, memory) {
  // Painted in software, so that a frame does not depend on the graphics card.
  const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  const [CENTRED, NO_FILL] = [0x100, -1];

  function finish(fill, outline, width = 1) {
    if (fill !== NO_FILL) {
      pen.fillStyle = memory.colour(fill);
      pen.fill();
    }
    Object.assign(pen, { strokeStyle: memory.colour(outline), lineWidth: width });
    pen.stroke();
  }

  function line(x1, y1, x2, y2, colour, width, cap) {
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.lineTo(x2, y2);
    pen.lineCap = cap;
    finish(NO_FILL, colour, width);
  }

  // Whole coordinates name a pixel, whose middle is half a unit further on.
  return {
    draw_rect(_, x, y, width, height, colour) {
      pen.fillStyle = memory.colour(colour);
      pen.fillRect(x, y, width, height);
    },
    draw_line: (_, x1, y1, x2, y2, colour) =>
      line(x1 + 0.5, y1 + 0.5, x2 + 0.5, y2 + 0.5, colour, 1, "square"),
    draw_thick_line: (_, width, x1, y1, x2, y2, colour) =>
      line(x1, y1, x2, y2, colour, Math.max(width, 1), "butt"),
    draw_polygon(_, address, count, fill, outline) {
      const points = memory.integers(address, 2 * count);
      pen.beginPath();
      for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i] + 0.5, points[i + 1] + 0.5);
      pen.closePath();
      pen.lineJoin = "round";
      finish(fill, outline);
    },
    draw_circle(_, x, y, radius, fill, outline) {
      pen.beginPath();
      pen.arc(x + 0.5, y + 0.5, Math.max(radius, 0), 0, 2 * Math.PI);
      finish(fill, outline);
    },
    draw_text(_, x, y, isProportional, size, align, colour, address) {
      pen.font = `${size}px ${isProportional ? "sans-serif" : "monospace"}`;
      pen.textAlign = ["left", "center", "right"][align & 3];
      pen.fillStyle = memory.colour(colour);
      const drop = align & CENTRED ? pen.measureText("0").actualBoundingBoxAscent / 2 : 0;
      pen.fillText(memory.text(address), x, Math.round(y + drop));
    },
    clip(_, x, y, width, height) {
      // A new clip replaces the last one.
      pen.restore();
      pen.save();
      pen.beginPath();
      pen.rect(x, y, width, height);
      pen.clip();
    },
    unclip: () => pen.restore(),
    status_bar: (_, address) => void (statusBar.textContent = memory.text(address)),
  };
}

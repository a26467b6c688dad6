// Paints lines of text on a canvas of our own, to learn which pixels each letter would ink.
// stencils.py describes the answer.
(() => {
  const canvas = new OffscreenCanvas(256, 64);
  const pad = canvas.getContext("2d", { willReadFrequently: true });
  const IGNORABLE = /[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;
  const JOINER = /(?<=\p{Extended_Pictographic}\p{Emoji_Modifier}?)\u200d(?=\p{Extended_Pictographic})/u;
  const BIDI = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
  const NAMELESS = /[\p{Co}\p{Cn}\p{Cs}\ufffc]/u;
  const CURSIVE = /[\u0600-\u0dff\u1780-\u18af\ufb50-\ufeff]/;
  const NON_JOINER = "\u200c";
  const STRETCHES = { "50%": "ultra-condensed", "62.5%": "extra-condensed", "75%": "condensed",
    "87.5%": "semi-condensed", "112.5%": "semi-expanded", "125%": "expanded",
    "150%": "extra-expanded", "200%": "ultra-expanded" };
  const FLAT = [1, 0, 0, 1, 0, 0];
  const INK = 40; // Of 255; fainter pixels are the fringe of antialiasing.
  const LONGEST_WORD = 64; // Letters; longer words are cut, as measuring one takes quadratic time.
  const THIN_EMS = 0.2; // A narrower sign could be any border.
  const BLURS_PER_EM = 16; // Text that is blurred by this part of an em can still be read.
  const [STRIKE_HEIGHT, STRIKE_REACH] = [0.3, 0.07]; // Ems; where fonts strike through.
  const UNDERLINED_ALPHA = 200; // An underline changes only pixels that a letter does not fill.
  const LEAST_TINT = 8; // We paint in black, so more than rounding means a colour glyph.
  const OPAQUE = 250; // Only these pixels of a colour glyph are free of the backdrop.
  const DESCENT = 0.08; // Ems under the baseline from which a tight box may clip a letter.
  const NO_WIDTH = 0.5; // Pixels; an ignorable character that is wider makes a gap.
  const JOINED_EMS = 0.2; // A narrower cursive letter is drawn as part of its neighbour.
  const ICON_SHARE = 0.62; // No ligature of real letters shrinks a word so far.
  const FURTHEST_SHADOW = 64; // Pixels; bounds the canvas that one word needs.
  const SAME_LENGTH = 0.3; // Pixels; a line this near its length needs no other fit.
  const [LEAST_FIT, MOST_FIT] = [0.4, 3]; // A line further from its length is other text.
  const LAYOUT_ROUNDING = 1 / 32; // Pixels; layout rounds each end up to a 64th.
  const LOCATE_ROUNDS = 4; // Enough to settle within a pixel.
  const MOST_KNOWN = 50000; // Bounds the memory of remembered glyphs and widths.
  const [THIN, COLOURED] = [1, 2];
  const [DESCENDER, RIM] = [256, 512];
  let segmenter, pen, penKey, unloaded, known, knownCount, override;

  // A segmenter is slow to make, and most text needs none.
  const lettersOf = (text) => /^[\0-\u02ff\u2010-\u2027]*$/.test(text) ? [...text]
    : Array.from((segmenter ??= new Intl.Segmenter()).segment(text), (s) => s.segment);

  function remembered(map, key, make) {
    let found = map.get(key);
    if (found === undefined) {
      map.set(key, (found = make(key)));
      knownCount++;
    }
    return found;
  }

  const measure = (text) => pad.measureText(text).width;
  const widthOf = (text) => remembered(pen.widths, override && text ? override + text : text, measure);

  function take(next) {
    const key = String(next.slice(0, 8));
    const [families, size, slantAndWeight, stretch, caps, spacing, rendering, kerning, decoration, fill,
      stroke, shadows] = next;
    const { widths, readings } = remembered(known, key, () => ({ widths: new Map(), readings: new Map() }));
    pen = { given: next, size, spacing, decoration, fill, stroke, shadows, widths, readings };
    if (key === penKey) return;
    penKey = key;
    // Naming a web font that the page has not needed would start its download.
    const usable = (families.match(/"(?:\\.|[^"])*"|[^,\s][^,]*/g) ?? [])
      .filter((family) => !unloaded.has(family.replaceAll('"', "").toLowerCase()));
    pad.font = `${slantAndWeight} ${size}px ${usable.join() || "no-such-font"}`;
    pad.fontStretch = STRETCHES[stretch] ?? "normal";
    pad.fontVariantCaps = caps;
    pad.letterSpacing = `${spacing}px`;
    pad.fontKerning = kerning;
    pad.textRendering = rendering === "geometricprecision" ? "geometricPrecision" : "optimizeLegibility";
  }

  function clear(width, height) {
    if (width > canvas.width || height > canvas.height) {
      canvas.width = Math.max(width, canvas.width);
      canvas.height = Math.max(height, canvas.height);
      penKey = null;
      take(pen.given);
    }
    pad.resetTransform();
    pad.clearRect(0, 0, width + 1, height + 1);
  }

  function outline(letter) {
    const m = pad.measureText(letter);
    return [m.actualBoundingBoxLeft, m.actualBoundingBoxRight, m.actualBoundingBoxAscent,
      m.actualBoundingBoxDescent];
  }

  function picture(letter) {
    const side = Math.ceil(pen.size * 2);
    clear(side, side);
    pad.fillText(letter, side / 4, side * 0.7);
    return pad.getImageData(0, 0, side, side).data;
  }

  function lookAlike(one, other) {
    if (String(outline(one)) !== String(outline(other))) return false;
    const [a, b] = [picture(one), picture(other)];
    return a.every((value, index) => value === b[index]);
  }

  // What a letter's glyph tells a reader: nothing, if it is blank, the box of a missing glyph,
  // or the same as the glyphs of unrelated letters.
  function read(letter) {
    const [left, right, up, down] = outline(letter);
    const text = letter.replace(/[\ufe0e\ufe0f]/g, "").split(JOINER)
      .map((part) => part.replace(IGNORABLE, "")).join("\u200d").normalize();
    const unlike = /[xX\u00d7\u0425\u0445\u03a7\u03c7]/.test(letter) ? "s" : "x";
    const blank = !(left + right > 0 && up + down > 0);
    const told = !blank && !NAMELESS.test(letter) &&
      !lookAlike(letter, unlike) && !lookAlike(letter, unlike.toUpperCase()) &&
      ![...text].some((part) => part > "\x7f" && lookAlike(part, "\u0378"));
    const thin = /[Iijl]/.test(letter) ||
      (!/[\p{L}\p{N}]/u.test(letter) && Math.min(left + right, up + down) <= pen.size * THIN_EMS + 1);
    return { text: told ? text : "", blank, thin, width: widthOf(letter) };
  }

  const reading = (letter) => remembered(pen.readings, letter, read);

  // Words with their offsets along the line. A kerned pair belongs to the later letter.
  function layOut(text) {
    const words = [];
    let [at, spaces] = [0, 0];
    const parts = (text.replace(/[\t\n\r\u00a0]/g, " ").replace(BIDI, "").match(/ +|[^ ]+/g) ?? []).flatMap((part) => {
      const letters = lettersOf(part);
      return Array.from({ length: Math.ceil(letters.length / LONGEST_WORD) },
        (_, index) => letters.slice(index * LONGEST_WORD, (index + 1) * LONGEST_WORD));
    });
    parts.forEach((letters, index) => {
      const [whole, next] = [letters.join(""), parts[index + 1]?.[0] ?? ""];
      if (whole[0] === " ") spaces += letters.length;
      else words.push({ letters, text: whole, at, spaces, width: widthOf(whole) });
      at += widthOf(whole + next) - widthOf(next);
    });
    return { words, width: at, spaces };
  }

  // Tabular figures share out the room that the other letters leave.
  function layOutFigures(text, length) {
    const letters = lettersOf(text.replace(BIDI, ""));
    const others = letters.filter((letter) => !/\d/.test(letter));
    if (others.length === letters.length) return { words: [] };
    const figure = (length - widthOf(others.join(""))) / (letters.length - others.length);
    let at = 0;
    const words = text.replace(BIDI, "").match(/\d|\s|[^\d\s]+/g).map((part) => {
      const width = widthOf(part);
      const room = /\d/.test(part) ? figure : width;
      at += room;
      return { letters: lettersOf(part), text: part, at: at - (room + width) / 2, spaces: 0, width, room };
    });
    return { words: words.filter((word) => word.text.trim()), width: length, spaces: 0 };
  }

  function cutsOf(word) {
    let prefix = "";
    const cuts = word.letters.map((letter, index) => {
      prefix += letter;
      if (!index) return 0;
      if (CURSIVE.test(letter)) return word.width - widthOf(word.text.slice(prefix.length - letter.length));
      return widthOf(prefix) - reading(letter).width;
    });
    cuts.push(word.width);
    for (let i = 1; i < cuts.length; i++) cuts[i] = Math.max(cuts[i], cuts[i - 1]);
    return cuts;
  }

  const project = ([a, b, c, d, g, h], u, v) => {
    const w = 1 + g * u + h * v;
    return [(a * u + c * v) / w, (b * u + d * v) / w];
  };

  const unproject = ([a, b, c, d, g, h], x, y) => {
    const [p, q, r, s] = [a - g * x, c - h * x, b - g * y, d - h * y];
    return [(x * s - q * y) / (p * s - q * r), (p * y - x * r) / (p * s - q * r)];
  };

  function bounds(warp, left, top, right, bottom) {
    const corners = [[left, top], [right, top], [left, bottom], [right, bottom]]
      .map(([u, v]) => project(warp, u, v));
    const [xs, ys] = [corners.map((p) => p[0]), corners.map((p) => p[1])];
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }

  // The middle and length, in the text's own plane, of the line that has these screen bounds.
  function locate(warp, [, , width, height], length, thickness) {
    const side = Math.abs(warp[0]) >= Math.abs(warp[1]) ? 0 : 1;
    let [u, v] = [0, 0];
    for (let round = 0; round < LOCATE_ROUNDS; round++) {
      const box = bounds(warp, u - length / 2, v - thickness / 2, u + length / 2, v + thickness / 2);
      const [du, dv] = unproject(warp, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2);
      [u, v] = [u - du, v - dv];
      if (width) length += ([width, height][side] - box[side + 2] + box[side]) / Math.abs(warp[side]);
    }
    return [u, v, length];
  }

  function paint(text, u, v) {
    for (const [dx, dy, blur] of pen.shadows) {
      if (blur) pad.filter = `blur(${blur / 2}px)`;
      pad.fillText(text, u + dx, v + dy);
      pad.filter = "none";
    }
    if (pen.shadows.length) pad.globalCompositeOperation = "destination-out";
    if (pen.fill) pad.fillText(text, u, v);
    pad.globalCompositeOperation = "source-over";
    pad.lineWidth = pen.stroke;
    if (pen.stroke) pad.strokeText(text, u, v);
  }

  // The word's pixels, with (x, y) of the anchor's frame at the picture's corner.
  function render(line, word, cells, start, x, y, width, height) {
    const { warp, middle, baseline, smear } = line;
    const perspective = warp[4] || warp[5];
    const parts = perspective
      ? cells.map((cell) => [cell.letter, cell.from, (cell.from + cell.to) / 2])
      : [[override + word.text, start, start]];
    clear(width, height);
    for (const [text, from, u] of parts) {
      const [at, along, across] = [[0, 0], [1, 0], [0, -1]].map(([du, dv]) => project(warp, u + du, baseline + dv));
      pad.setTransform(along[0] - at[0], along[1] - at[1], at[0] - across[0], at[1] - across[1],
        middle[0] + at[0] - x, middle[1] + at[1] - y);
      if (line.blur) pad.filter = `blur(${pen.size / BLURS_PER_EM}px)`;
      paint(text, from - u, 0);
      if (line.blur) pad.filter = "none";
    }
    const { data } = pad.getImageData(0, 0, width, height);
    for (const [share, step] of [[smear[0], 4], [smear[1], 4 * width]])
      for (let at = share ? data.length - 1 : 0; at >= step; at--)
        data[at] += (data[at - step] - data[at]) * share;
    return data;
  }

  // Where a line through or under the text may add ink of its own.
  function decorated(v, alpha) {
    const em = pen.size;
    if (pen.decoration.includes("through") && Math.abs(v + em * STRIKE_HEIGHT) < em * STRIKE_REACH + 1) return true;
    return pen.decoration.includes("underline") && v > 0 && alpha <= UNDERLINED_ALPHA;
  }

  function sample(line, cells, data, x, y, width, height) {
    const near = new Uint8Array(width * height);
    for (let row = 1; row < height - 1; row++)
      for (let at = row * width + 1, end = at + width - 2; at < end; at++)
        if (data[at * 4 + 3] >= INK)
          for (let i = at - width; i <= at + width; i += width) near[i - 1] = near[i] = near[i + 1] = 1;
    const [dx, dy] = pen.shadows.length && !pen.fill ? pen.shadows[0] : [0, 0];
    const { middle: [middleX, middleY], warp, carets } = line;
    const [baseline, descent, last] = [line.baseline + dy, pen.size * DESCENT, cells.length - 1];
    const isPlain = pen.decoration === "none" && !carets;
    for (let py = y, at = 0; py < y + height; py++)
      for (let px = x; px < x + width; px++, at++) {
        if (!near[at]) continue;
        let u = px + 0.5 - middleX, v = py + 0.5 - middleY;
        if (warp !== FLAT) [u, v] = unproject(warp, u, v);
        u -= dx;
        v -= baseline;
        let index = 0;
        while (index < last && !(u < cells[index].to)) index++;
        const cell = cells[index];
        const red = data[at * 4], green = data[at * 4 + 1], blue = data[at * 4 + 2], alpha = data[at * 4 + 3];
        if (Math.max(red, green, blue) > LEAST_TINT) cell.coloured = true;
        if (alpha > OPAQUE) cell.tints.push(px, py, (red + green * 2 + blue) >> 2);
        if (isPlain || !(decorated(v, alpha) || carets?.includes(px)))
          cell.samples.push(px, py, alpha + (v > descent ? DESCENDER : 0));
      }
  }

  function markRim(samples) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let i = 0; i < samples.length; i += 3) {
      if ((samples[i + 2] & 255) < 2 * INK) continue;
      left = Math.min(left, samples[i]);
      right = Math.max(right, samples[i]);
      top = Math.min(top, samples[i + 1]);
      if (samples[i + 2] < DESCENDER) bottom = Math.max(bottom, samples[i + 1]);
    }
    for (let i = 0; i < samples.length; i += 3) {
      const beside = samples[i] < left || samples[i] > right;
      if (beside || samples[i + 1] < top || samples[i + 1] > bottom) samples[i + 2] |= RIM;
    }
    return samples;
  }

  function trace(line, word, start, out) {
    const cuts = cutsOf(word);
    const cells = word.letters.map((letter, index) => {
      const [from, to] = line.backwards
        ? [word.width - cuts[index + 1], word.width - cuts[index]] : [cuts[index], cuts[index + 1]];
      const { text, blank, thin, width } = reading(letter);
      return { letter, text, blank, thin, width, from: start + from, to: start + to, coloured: false,
        samples: [], tints: [] };
    }).filter((cell) => cell.letter.replace(IGNORABLE, "") || cell.to - cell.from > NO_WIDTH);
    // A non-joiner can be seen where it changes the shapes of the letters around it.
    cells.forEach((cell, index) => {
      const pair = cell.letter + (cells[index + 1]?.letter ?? "");
      if (!cell.text || !cell.letter.includes(NON_JOINER) || !CURSIVE.test(cell.text)) return;
      if (Math.abs(widthOf(pair) - widthOf(pair.replaceAll(NON_JOINER, ""))) > LAYOUT_ROUNDING) cell.text += NON_JOINER;
    });
    // Joined scripts draw some letters as part of the one before.
    for (let i = cells.length - 1; i > 0; i--) {
      const [before, cell] = [cells[i - 1], cells[i]];
      const narrow = Math.min(before.to - before.from, cell.to - cell.from) < pen.size * JOINED_EMS;
      if (!(narrow && before.text && cell.text && CURSIVE.test(before.text) && CURSIVE.test(cell.text))) continue;
      before.text += cell.text;
      before.letter += cell.letter;
      [before.from, before.to] = [Math.min(before.from, cell.from), Math.max(before.to, cell.to)];
      cells.splice(i, 1);
    }
    if (line.backwards) cells.reverse();
    // An icon font's ligature shows one picture for a whole name.
    const apart = cells.reduce((sum, cell) => sum + cell.width, 0);
    if (!cells.length || (word.width < apart * ICON_SHARE && !CURSIVE.test(word.text))) return;

    const m = pad.measureText(word.text);
    const reach = 2 + pen.stroke + line.blur * pen.size / 8 + Math.min(FURTHEST_SHADOW, Math.max(0, ...pen.shadows.flat().map(Math.abs)));
    const box = bounds(line.warp, start - Math.max(0, m.actualBoundingBoxLeft) - reach,
      line.baseline - m.actualBoundingBoxAscent - reach,
      start + Math.max(word.width, m.actualBoundingBoxRight) + reach,
      line.baseline + m.actualBoundingBoxDescent + reach);
    const [left, across, top, down] = line.window;
    const margin = pen.size;
    const x = Math.floor(Math.max(line.middle[0] + box[0] - 1, left - margin));
    const y = Math.floor(Math.max(line.middle[1] + box[1] - 1, top - margin));
    const width = Math.ceil(Math.min(line.middle[0] + box[2] + 1, left + across + margin)) - x;
    const height = Math.ceil(Math.min(line.middle[1] + box[3] + 1, top + down + margin)) - y;
    if (!(width > 0 && height > 0)) return;
    sample(line, cells, render(line, word, cells, start, x, y, width, height), x, y, width, height);

    const onScreen = (u) => project(line.warp, u, line.baseline).map((p, axis) => p + line.middle[axis]);
    const spare = ((word.room ?? word.width) - word.width) / 2;
    for (const cell of cells) {
      // A colour glyph is matched by its own light and dark, not by its outline.
      const samples = !cell.text ? [] : cell.coloured ? cell.tints : markRim(cell.samples);
      if (cell.blank) {
        out.words++;
        continue;
      }
      out.letters.push(cell.text);
      out.table.push(samples.length / 3, out.words, cell.thin * THIN + cell.coloured * COLOURED,
        ...onScreen(cell.from - spare), ...onScreen(cell.to + spare));
      out.samples.push(samples);
    }
    out.words++;
  }

  function stencil([text, given, rect, warp, window, backwards, carets, smear, fit, blur], out) {
    override = backwards ? "\u202e" : /^[ -~]*$/.test(text) ? "" : "\u202d";
    take(given);
    if (fit) {
      if (fit === "weight") take(given.with(2, "normal 700"));
      const ratio = rect[2] / layOut(text).width;
      if (fit === "place") {
        if (ratio < 1 || text.includes(" ")) return;
        rect = [rect[0] + (rect[2] - rect[2] / ratio) / 2, rect[1], rect[2] / ratio, rect[3]];
      } else if (!(ratio > LEAST_FIT && ratio < MOST_FIT)) return;
      else if (fit !== "figures") take(pen.given.with(1, pen.size * ratio));
    }
    const { words, width, spaces } = fit === "figures" ? layOutFigures(text, rect[2]) : layOut(text);
    out.misfit = !warp && Math.abs(rect[2] - width) >= SAME_LENGTH;
    const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = pad.measureText("");
    const middle = [rect[0] + rect[2] / 2, rect[1] + rect[3] / 2];
    warp ??= FLAT;
    const [u, v, length] = locate(warp, rect, width, ascent + descent);
    let baseline = v + (ascent - descent) / 2;
    if (warp === FLAT) baseline = Math.round(middle[1] + baseline) - middle[1];
    const line = { warp, middle, baseline, backwards, carets, smear, blur, window };
    // Justification and word spacing show as room left over.
    const slack = spaces && Math.abs(length - width) > LAYOUT_ROUNDING ? (length - width) / spaces : 0;
    for (const word of words) {
      const offset = word.at + word.spaces * slack;
      const start = u - length / 2 + (backwards ? length - offset - word.width : offset);
      const [from, , to] = bounds(warp, start, baseline - pen.size, start + word.width, baseline);
      if (middle[0] + to + pen.size > line.window[0] && middle[0] + from - pen.size < line.window[0] + line.window[1])
        trace(line, word, start, out);
    }
  }

  function encode(numbers) {
    const bytes = new Uint8Array(numbers.buffer);
    if (bytes.toBase64) return bytes.toBase64();
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }

  let fonts;
  return (sketches) => {
    const faces = [...document.fonts].map((face) => [face.family.replaceAll('"', "").toLowerCase(), face.status]);
    unloaded = new Set(faces.map(([family]) => family));
    for (const [family, status] of faces) if (status !== "unloaded") unloaded.delete(family);
    // One face may take the place of another of the same name.
    const now = [...document.fonts].flatMap((face) => [face, face.family, face.status]);
    const isSame = fonts?.length === now.length && now.every((each, at) => each === fonts[at]);
    if (!isSame || knownCount > MOST_KNOWN) [fonts, known, knownCount, penKey] = [now, new Map(), 0, null];

    const out = { table: [], samples: [] };
    const lines = sketches.map((sketch) => {
      Object.assign(out, { letters: [], words: 0, misfit: false });
      stencil(sketch, out);
      return [out.letters, out.misfit];
    });
    const samples = new Int16Array(out.samples.reduce((sum, part) => sum + part.length, 0));
    out.samples.reduce((at, part) => (samples.set(part, at), at + part.length), 0);
    return {
      lines,
      table: encode(new Float32Array(out.table)),
      samples: encode(samples),
      settled: document.fonts.status === "loaded",
    };
  };
})();

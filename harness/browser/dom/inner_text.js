// Where the words lie in form controls, SVG text and columns. Reads only.
(styleNames, ...roots) => {
  const LONGEST_WORD = 4096; // Characters; bounds the work, as each letter is measured alone.
  const JOINED = "[\\p{scx=Arabic}&&\\p{L}]";
  const RUNS = new RegExp(`(${JOINED}[${JOINED}\\p{M}\u200c\u200d]*)|[^${JOINED}]+`, "gv");
  let segmenter;
  const lettersOf = (text) => (segmenter ??= new Intl.Segmenter()).segment(text);
  const masks = { disc: "\u2022", circle: "\u25e6", square: "\u25a0" };
  const range = new Range();

  function boxes(node, start, length) {
    range.setStart(node, start);
    range.setEnd(node, start + length);
    return [...range.getClientRects()].filter((box) => box.width && box.height);
  }

  // A word of a joined script may lie in several boxes, as around a zero-width non-joiner.
  function whole(found) {
    if (!found.length || found.some((box) => box.top !== found[0].top)) return null;
    const left = Math.min(...found.map((box) => box.left));
    const right = Math.max(...found.map((box) => box.right));
    return new DOMRect(left, found[0].top, right - left, found[0].height);
  }

  function* letters(node, style, start, text, startsWord) {
    for (const { segment, index } of lettersOf(text)) {
      const [box] = boxes(node, start + index, segment.length);
      if (box) yield [asPainted(segment, style, startsWord && index === 0), box];
    }
  }

  function asPainted(text, style, startsWord) {
    const mask = masks[style.webkitTextSecurity];
    if (mask) return mask.repeat([...lettersOf(text)].length);
    if (style.textTransform === "uppercase") return text.toUpperCase();
    if (style.textTransform === "lowercase") return text.toLowerCase();
    if (style.textTransform === "capitalize" && startsWord)
      return text.replace(/\p{L}/u, (first) => first.toUpperCase());
    return text;
  }

  // A word that is broken, or placed letter by letter, comes as its letters.
  function* pieces(node, style, byLetter) {
    for (const word of node.data.matchAll(masks[style.webkitTextSecurity] ? /.+/g : /\S+/g)) {
      const found = boxes(node, word.index, word[0].length);
      if (found.every((box) => box.top > innerHeight || box.bottom < 0)) continue;
      if (found.length === 1 && !byLetter) yield [asPainted(word[0], style, true), found[0]];
      else
        for (const { 0: text, 1: joined, index } of word[0].slice(0, LONGEST_WORD).matchAll(RUNS)) {
          const box = joined && !byLetter && whole(boxes(node, word.index + index, text.length));
          if (box) yield [asPainted(text, style, false), box];
          else yield* letters(node, style, word.index + index, text, index === 0);
        }
    }
  }

  // SVG paints text at its size on the screen, so the scale goes into the font.
  function svgTurn(element, matrix, scale, box, byLetter) {
    let turn = matrix.scale(1 / scale);
    if (byLetter) {
      const point = element.ownerSVGElement.createSVGPoint();
      point.x = box.x + box.width / 2;
      point.y = box.y + box.height / 2;
      // Letters are numbered through the whole <text>, which may hold several paths and spans.
      const text = element.closest("text") ?? element;
      const index = text.getCharNumAtPosition(point.matrixTransform(matrix.inverse()));
      const isLetter = index >= 0 && index < text.getNumberOfChars();
      if (isLetter) turn = turn.rotate(text.getRotationOfChar(index));
    }
    return [turn.a, turn.b, turn.c, turn.d];
  }

  function describe(node) {
    const element = node.parentElement ?? node.parentNode.host;
    const style = getComputedStyle(element);
    const matrix = element instanceof SVGTextContentElement ? element.getScreenCTM() : null;
    const scale = matrix && Math.hypot(matrix.a, matrix.b, matrix.c, matrix.d) / Math.SQRT2;
    if (matrix && !(matrix.a * matrix.d - matrix.b * matrix.c)) return null;
    const byLetter = !!matrix && !!element.closest("textPath, [rotate], [textLength]");
    const svgPaint = matrix && {
      "-webkit-text-fill-color": style.fillOpacity === "0" ? "none" : style.fill,
      "-webkit-text-stroke-width": style.stroke === "none" ? "0px" : style.strokeWidth,
    };
    return {
      style: styleNames.map((name) => svgPaint?.[name] ?? style.getPropertyValue(name)),
      scale,
      pieces: [...pieces(node, style, byLetter)].map(([text, box]) => ({
        text: text.toWellFormed(),
        rect: [box.x, box.y, box.width, box.height],
        turn: matrix && svgTurn(element, matrix, scale, box, byLetter),
      })),
    };
  }

  return roots.map((root) => {
    const texts = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) texts.push(describe(walker.currentNode));
    return texts.filter((text) => text?.pieces.length);
  });
};

// Makes the adapter's solution() for a puzzle that puzzles.yaml marks as `scripted`.
(name) => {
  const all = (pattern) => puzzle.answer().match(pattern) ?? [];
  const pairs = (numbers) => numbers.flatMap((x, i) => (i % 2 ? [] : [`${x},${numbers[i + 1]}`]));

  /** Where to click for each move that one click can make, found by trying the whole window. */
  function survey() {
    const areas = new Map();
    for (const button of [0, 2])
      for (let y = 0; y < innerHeight; y += 3)
        for (let x = 0; x < innerWidth; x += 3) {
          const move = puzzle.probe(x, y, button);
          if (!areas.has(move)) areas.set(move, { button, x: 0, y: 0, count: 0 });
          const area = areas.get(move);
          if (area.button === button) (area.x += x), (area.y += y), area.count++;
        }
    areas.delete("");
    const click = ({ button, x, y, count }) =>
      `${button ? "right-click " : ""}(${Math.round(x / count)}, ${Math.round(y / count)})`;
    return new Map([...areas].map(([move, area]) => [move, click(area)]));
  }

  /** The cells of the moves that begin with `prefix`, in reading order. */
  const cells = (clicks, prefix) =>
    [...clicks.keys()].filter((move) => move.startsWith(prefix)).map((move) => move.slice(prefix.length));

  // The moves that win from the start, in the collection's own notation.
  const fromStart = {
    dominosa: () => all(/D\d+,\d+/g),
    flip: (clicks) =>
      cells(clicks, "M").flatMap((cell, i) => (puzzle.answer()[i + 1] === "1" ? [`M${cell}`] : [])),
    galaxies: () => all(/E\d+,\d+/g),
    lightup: () => all(/L\d+,\d+/g),
    loopy: () => all(/\d+y/g),
    range: () => all(/B,\d+,\d+/g),
    singles: () => all(/B\d+,\d+/g),
    slant: () => all(/[\\/]\d+,\d+/g),
    tents: () => all(/T\d+,\d+/g),
    unruly(clicks) {
      const open = cells(clicks, "P1,").map((cell) => cell.split(",").map(Number));
      const width = Math.max(...open.map(([x]) => x)) + 1;
      return open.map(([x, y]) => `P${puzzle.answer()[1 + y * width + x]},${x},${y}`);
    },
  };

  // These have no undo, so they go on from where the player is.
  const fromHere = {
    guess() {
      const pegs = puzzle.report("hidden");
      const times = (count, key) => Array(Math.abs(count)).fill(key);
      // Named keys, not digits, as the audit plays those. No tray has more than ten colours.
      const home = [...times(pegs.length, "ArrowLeft"), ...times(9, "ArrowUp")];
      const placing = pegs.flatMap((colour, i) => {
        const down = colour - (pegs[i - 1] ?? 1);
        return [...times(down, down > 0 ? "ArrowDown" : "ArrowUp"), "Enter", "ArrowRight"];
      });
      return `Press in order: ${[...home, ...placing, "Enter"].join(", ")}`;
    },
    blackbox() {
      const clicks = survey();
      const balls = pairs(puzzle.report("hidden")).map((cell) => clicks.get(`T${cell}`));
      const [near, far] = ["T1,1", "T2,2"].map((move) => clicks.get(move).match(/\d+/g));
      const check = `(${2 * near[0] - far[0]}, ${2 * near[1] - far[1]})`;
      return `With no ball marked and no square locked, click in order: ${[...balls, check].join(", ")}`;
    },
    mines() {
      const clicks = survey();
      const [mines, seen] = [new Set(pairs(puzzle.report("hidden"))), puzzle.report("revealed")];
      const safe = cells(clicks, "O").filter((cell, i) => seen[i] < 0 && !mines.has(cell));
      return `With no flag set, click in order: ${safe.map((cell) => clicks.get(`O${cell}`)).join(", ")}`;
    },
  };

  return {
    solution() {
      if (name in fromHere) return fromHere[name]();
      const clicks = survey();
      const places = fromStart[name](clicks).map((move) => clicks.get(move));
      const back = puzzle.moves() ? `Press u ${puzzle.moves()} times. ` : "";
      return `${back}Click in order: ${places.join(", ")}`;
    },
  };
}

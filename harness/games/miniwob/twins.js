// The tasks that hide something. Each entry makes that follow the secret, keeps the task's odds, and gives:
//   hidden()    what the secret decided
//   sight()     the part of it that is on screen now
//   started()   optional: runs once the problem has been made
//   solution()  optional
(() => {
  // For a task in which all that is drawn at random is hidden. Returns the `core.randi` draws.
  function hideProblem({ secretly, wrap }) {
    const draws = [];
    wrap(window, "genProblem", (generate) => secretly(generate));
    wrap(core, "randi", (draw, ...range) => draws[draws.push(draw(...range)) - 1]);
    return draws;
  }

  // For a task that rolls dice as it is played. What is hidden is the coming rolls.
  function hideDice({ secretly }, sight) {
    const roll = () => secretly(() => Math.random());
    const coming = [];
    return {
      started() {
        while (coming.length < 4) coming.push(roll());
        Math.random = () => {
          coming.push(roll());
          return coming.shift();
        };
      },
      hidden: () => ({ rolls: coming }),
      sight,
    };
  }

  // For a task that makes its results at the start and shows them after a search.
  const hideResults = (generator, selector) => ({ secretly, wrap, paintedText }) => {
    let results;
    wrap(window, generator, (generate, ...args) =>
      results ? generate(...args) : (results = secretly(() => generate(...args))),
    );
    return { hidden: () => JSON.parse(JSON.stringify({ results })), sight: () => paintedText(selector) };
  };

  // Deals the contents of the closed elements among them afresh.
  const hideContents = (selector) => ({ secretly, paintedText }) => {
    const all = () => [...document.querySelectorAll(selector)];
    return {
      started() {
        const closed = all().filter((element) => !element.checkVisibility());
        const contents = secretly(() => core.shuffle(closed.map((element) => [...element.childNodes])));
        closed.forEach((element, index) => element.replaceChildren(...contents[index]));
      },
      hidden: () => ({ contents: all().map((element) => element.textContent) }),
      sight: () => paintedText(selector),
    };
  };

  const hideLink = (place, selector) => (tools) => ({
    ...hideContents(selector)(tools),
    solution() {
      const [, word] = core.getUtterance().match(/"(.*)"/);
      const index = [...document.querySelectorAll(selector)].findIndex((panel) =>
        [...panel.querySelectorAll(".alink")].some((link) => link.textContent === word),
      );
      return `Open ${place} ${index + 1} and click the link "${word}".`;
    },
  });

  return {
    "book-flight": hideResults("generateFlights", "#results"),
    "book-flight-nodelay": hideResults("generateFlights", "#results"),
    "click-collapsible-2": hideLink("section", ".ui-accordion-content"),
    "click-collapsible-2-nodelay": hideLink("section", ".ui-accordion-content"),
    "click-tab-2": hideLink("tab", ".ui-tabs-panel"),
    "click-tab-2-hard": hideLink("tab", ".ui-tabs-panel"),
    "generate-number": (tools) => hideDice(tools, () => tools.paintedText("#display-number")),
    "navigate-tree": hideContents("#tree span"),
    "search-engine": hideResults("generateSearch", "#page-content"),
    "tic-tac-toe": (tools) => hideDice(tools, () => gameState),

    "find-greatest"({ secretly, wrap, paintedText }) {
      let cards;
      wrap(window, "generateCards", (generate) => (cards = secretly(generate)));
      return {
        hidden: () => ({ cards }),
        sight: () => paintedText(".card:not(.hidden)"),
        solution: () => `Click card ${cards.indexOf(Math.max(...cards)) + 1} from the left, then Submit.`,
      };
    },

    "guess-number"(tools) {
      const draws = hideProblem(tools);
      return {
        hidden: () => ({ number: draws[0] }),
        sight: () => tools.paintedText("#feedback div"),
        solution: () => `Enter ${draws[0]} and click Submit.`,
      };
    },

    "hot-cold"(tools) {
      const draws = hideProblem(tools);
      const spot = () => ({ x: draws[0], y: draws[1] + QUERY_HEIGHT });
      return {
        hidden: spot,
        sight: () => tools.paintedText("#signal"),
        solution: () => `Click at (${spot().x}, ${spot().y}).`,
      };
    },

    "login-user-popup"({ secretly, wrap, paintedText }) {
      let field;
      wrap(core, "sample", (sample, choices) =>
        choices.includes("username") ? (field = secretly(() => sample(choices))) : sample(choices),
      );
      return { hidden: () => ({ popupOn: field }), sight: () => paintedText("#popup") };
    },

    // The first page and the name in the goal are visible; the order of the other pages is not.
    "phone-book"({ secretly, wrap, paintedText }) {
      let hidden;
      wrap(window, "chooseContact", (choose, contacts) => {
        const wanted = choose(contacts);
        contacts.push(...secretly(() => core.shuffle(contacts.splice(1))));
        wanted.index = contacts.indexOf(wanted.contact);
        hidden = { names: contacts.map(({ person }) => person), page: wanted.index + 1, link: wanted.property };
        return wanted;
      });
      return {
        hidden: () => hidden,
        sight: () => paintedText("#contact"),
        solution: () => `Go to page ${hidden.page} and click the ${hidden.link} link.`,
      };
    },

    "scroll-text"({ secretly, wrap }) {
      const FILLS_THE_BOX = 400;
      const LAST_LINES_PX = 40;
      let word;
      wrap(ui_utils, "generateWords", (generate, ...range) => {
        const words = generate(...range).split(" ");
        if (words.join(" ").length > FILLS_THE_BOX) {
          const other = secretly(() => generate(1));
          words.push(/^[A-Z]/.test(words.pop()) ? other : other.toLowerCase());
        }
        word = words.at(-1).replace(".", "");
        return words.join(" ");
      });
      return {
        hidden: () => ({ word }),
        sight() {
          const { scrollTop, clientHeight, scrollHeight } = document.getElementById("text-area");
          return scrollHeight - scrollTop - clientHeight < LAST_LINES_PX ? word : null;
        },
        solution: () => `Enter ${word} and click Submit.`,
      };
    },

    "simon-says"(tools) {
      let sequence;
      hideProblem(tools);
      tools.wrap(window, "animateButtons", (animate, buttons) => animate((sequence = buttons)));
      return {
        hidden: () => ({ sequence }),
        sight: () => [...document.querySelectorAll(".push")].map(({ id }) => id),
        solution: () => `Numbering the buttons 1 to 4 row by row, click ${sequence.join(", ")}.`,
      };
    },

    // The goal quotes price 75, so the secret only reorders the changes before it and after it.
    "stock-market"({ secretly, wrap }) {
      let prices;
      wrap(window, "generatePrices", (generate) => {
        const walk = generate();
        const changes = walk.slice(1).map((price, index) => price - walk[index]);
        const reordered = secretly(() => [changes.slice(0, 75), changes.slice(75)].flatMap(core.shuffle));
        prices = [walk[0]];
        for (const change of reordered) prices.push(+(prices.at(-1) + change).toFixed(2));
        return prices;
      });
      return { hidden: () => ({ prices }), sight: () => prices.slice(0, priceIndex) };
    },

    // The goal names an extension, so the secret decides only the rest of each file's name.
    terminal({ secretly, wrap, paintedText }) {
      wrap(window, "generateFiles", (generate) => {
        generate();
        const stems = secretly(() => core.shuffle([...FILE_NAMES]));
        currentFiles = currentExtensions.map((end, index) => stems[index] + (end && `.${end}`)).sort();
      });
      return {
        hidden: () => ({ files: currentFiles }),
        sight: () => paintedText(".terminal-output"),
        solution() {
          const wanted = core.getUtterance().match(/extension (\..+)$/)?.[1] ?? "";
          const file = currentFiles.find((name) => name.replace(/^[^.]+/, "") === wanted);
          return `Type "rm ${file}" and press Enter.`;
        },
      };
    },
  };
})()

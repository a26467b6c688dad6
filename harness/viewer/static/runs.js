const filters = document.querySelector(".filters");
filters?.addEventListener("change", ({ target }) => target.type !== "search" && filters.submit());

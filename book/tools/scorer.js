// Sphinx's own weights for search, but a heading that holds the whole query comes first.
var Scorer = {
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  score([page, title, , , score]) {
    const query = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();
    const heading = title.split(" > ").at(-1).toLowerCase();
    const isProse = !page.endsWith("/api");
    return isProse && heading.includes(query) ? score + 50 + (50 * query.length) / heading.length : score;
  },
};

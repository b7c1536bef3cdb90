// A click on a heading sorts its table: numbers by value, text by letters, and blank cells last.
for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const letters = new Intl.Collator("en", { numeric: true });
    const entries = [...body.rows].map((row) => {
      const text = row.cells[heading.cellIndex].firstChild?.textContent.trim() ?? "";
      return { row, text, blank: ["", "–"].includes(text), value: Number(text.replaceAll(",", "")) };
    });
    const order = (a, b) =>
      Number.isNaN(a.value - b.value) ? letters.compare(a.text, b.text) : a.value - b.value;
    entries.sort((a, b) => a.blank - b.blank || sign * order(a, b));
    body.replaceChildren();
    for (const { row } of entries) body.append(row);
  });
}

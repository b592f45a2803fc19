const tableBody = document.querySelector("tbody");
const rows = [...tableBody.rows];
const headings = [...document.querySelectorAll("th")];
const searchInput = document.querySelector("input");
const statusSelect = document.querySelector("select");
const rowTexts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
const collator = new Intl.Collator(undefined, { numeric: true });

function filterRows() {
  const searchTerms = searchInput.value.toLowerCase().split(/\s+/);
  rows.forEach((row, index) => {
    const isMatch = searchTerms.every((term) => rowTexts[index].includes(term));
    row.hidden = !(isMatch && row.dataset.status.includes(statusSelect.value));
  });
  document.querySelector("#shown").textContent = rows.filter((row) => !row.hidden).length;
}

function sortRows(columnIndex) {
  const direction = headings[columnIndex].getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[columnIndex].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const isNumeric = rows.some((row) => "key" in row.cells[columnIndex].dataset);
  const compareRows = (firstRow, secondRow) => {
    const [a, b] = [firstRow.cells[columnIndex], secondRow.cells[columnIndex]];
    if (!isNumeric) return direction * collator.compare(a.textContent, b.textContent);
    // Rows without a number sort last in both directions.
    return ("key" in b.dataset) - ("key" in a.dataset) || direction * (a.dataset.key - b.dataset.key) || 0;
  };
  tableBody.replaceChildren(...[...rows].sort(compareRows));
}

headings.forEach((heading, columnIndex) => heading.addEventListener("click", () => sortRows(columnIndex)));
searchInput.addEventListener("input", filterRows);
statusSelect.addEventListener("input", filterRows);
document.querySelector("#filters").hidden = false;
filterRows();

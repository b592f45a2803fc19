// Writes formats.xlsb with SheetJS: npm install xlsx && node make_xlsb_file.cjs
const XLSX = require("xlsx");

// SheetJS writes adjacent cells as short records, which Calamine skips, so column B is empty.
const rows = [[0.12, 5], [0.5, 7], [0.375, 9]].map(([share, mass]) => [
  { t: "n", v: share, z: "0%" },
  null,
  { t: "n", v: mass, z: '0 "g"' },
]);
const sheet = XLSX.utils.aoa_to_sheet([["share", null, "mass"], ...rows]);
sheet["!rows"] = [{}, {}, { hidden: true }];
const book = XLSX.utils.book_new();
XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet([["notes"]]), "notes");
XLSX.utils.book_append_sheet(book, sheet, "data");
XLSX.writeFile(book, `${__dirname}/formats.xlsb`, { compression: true });

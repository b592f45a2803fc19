# Ready for a biology journal: Word and LaTeX, with greyscale TIFF figures 120 mm wide.
data: data/sparrows.csv
response: wing
predictor: age
variables:
  wing: {label: wing length, unit: cm}
  age: {unit: days}
study: {subjects: sparrows}
purpose: prediction
predict: [{age: 7}, {age: 13}]
style: biology
formats: [docx, tex, md, pdf]
pdf_engine: typst
figures: {formats: [tiff], width: 120, dpi: 600, greyscale: true}

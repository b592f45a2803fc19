# An assignment. To mark the made-up write-ups beside it:
#   reportgen feedback configs/assignment/gentoo.yaml configs/assignment/submissions
title: Flipper length and body mass in Gentoo penguins
data: ../data/penguins.csv
response: body_mass_g
predictor: flipper_length_mm
where: {species: Gentoo}
variables:
  body_mass_g: {label: body mass, unit: g}
  flipper_length_mm: {label: flipper length, unit: mm}
study: {subjects: Gentoo penguins}
feedback:
  answers: full # or hints
  rubric: {slope: 4, details: 0}

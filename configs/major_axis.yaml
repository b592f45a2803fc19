# Two measurements in the same unit, neither of which is free of error.
data: data/penguins.csv
response: bill_depth_mm
predictor: bill_length_mm
where: {species: Gentoo}
study: {subjects: Gentoo penguins}
model: major_axis

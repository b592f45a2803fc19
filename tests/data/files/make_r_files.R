# Writes the made-up R files of tests/data/readers/test_statistical_files.py. Run it in this directory.
trial <- data.frame(
  dose = factor(c("10", "0.5", NA, "2"), levels = c("0.5", "2", "10")),
  stage = factor(c("larva", "egg", "adult", "NA"), c("egg", "larva", "adult", "NA"), ordered = TRUE),
  count = c(3L, NA, 5L, 8L),
  mass = structure(c(1.5, NA, 2.25, 4), label = "Dry mass (g)"),
  site = c("Köln", NA, "Bonn", "Bonn"),
  alive = c(TRUE, FALSE, NA, TRUE),
  day = as.Date(c("1970-01-03", NA, "1969-12-31", "1970-01-11")),
  moment = as.POSIXct("1970-01-02 12:00:00", tz = "UTC") + 86400 * 0:3,
  wait = as.difftime(c(1, 2.5, NA, 40), units = "days"),
  serial = 1:4
)
trial$answer <- structure(
  c(1, 2, 9, 1), labels = c(yes = 1, no = 2), na_values = 9,
  class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
)
saveRDS(trial, "trial.rds")
sites <- data.frame(depth = c(4, 7), row.names = c("north", "south"))
helper <- function(x) x + 1
save(helper, sites, trial, file = "workspace.RData", compress = "xz")
saveRDS(1:3, "vector.rds")

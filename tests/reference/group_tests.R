# Writes the expected results of the rank tests and contingency tables. write_expected.R sources it.
describe_htest <- function(test) list(statistic = unname(test$statistic), df = unname(test$parameter), p = test$p.value)
describe_interval <- function(estimate, limits) list(estimate = unname(estimate), low = limits[1], high = limits[2])
describe_term <- function(name, test) setNames(list(test), name)

# `tol.root` makes the asymptotic limits, which R finds by root finding, equal to order statistics.
summarise_wilcoxon <- function(term, key, ...) {
  test <- suppressWarnings(wilcox.test(..., conf.int = TRUE, tol.root = 1e-10))
  list(terms = describe_term(term, list(p = test$p.value)), rank_test = list(upper_sum = unname(test$statistic)),
       coefficients = describe_term(key, describe_interval(test$estimate, test$conf.int)))
}

summarise_kruskal <- function(term, values, groups) {
  ranks <- rank(values); means <- tapply(ranks, groups, mean); sizes <- table(groups); pairs <- combn(levels(groups), 2)
  ties <- table(values); n <- length(values)
  variance <- n * (n + 1) / 12 - sum(ties^3 - ties) / (12 * (n - 1))
  z <- as.vector((means[pairs[1, ]] - means[pairs[2, ]]) / sqrt(variance * as.vector(1 / sizes[pairs[1, ]] + 1 / sizes[pairs[2, ]])))
  contrasts <- build_records(paste(pairs[1, ], "-", pairs[2, ]), statistic = z, p = p.adjust(2 * pnorm(-abs(z)), "holm"))
  list(terms = describe_term(term, describe_htest(kruskal.test(values, groups))), rank_contrasts = describe_term(term, contrasts))
}

with(warpbreaks, write_case("mann_whitney", summarise_wilcoxon("wool", "wool[B]", breaks[wool == "B"], breaks[wool == "A"])))
with(sleepstudy, {
  write_case("mann_whitney_exact", summarise_wilcoxon("Days", "Days[3]", Reaction[Days == 3], Reaction[Days == 0]))
  write_case("signed_rank", summarise_wilcoxon("Days", "Days[3]", Reaction[Days == 3], Reaction[Days == 0], paired = TRUE))
  write_case("friedman", list(terms = list(Days = describe_htest(friedman.test(Reaction, Days, Subject)))))
})
with(subset(chickweight, Time == 21), write_case("kruskal_wallis", summarise_kruskal("Diet", weight, factor(Diet))))

write_case("contingency", list(terms = list(Infl = describe_htest(chisq.test(housing$Infl, housing$Sat)))))
write_case("contingency_fisher", list(terms = list(carb = list(p = fisher.test(mtcars$carb, mtcars$gear)$p.value))))
with(quine, {
  model <- glm(Lrn ~ Sex, binomial, control = list(epsilon = 1e-14)); log_model <- update(model, family = binomial("log"))
  describe_ratio <- function(fit) describe_interval(exp(coef(fit)[2]), unname(exp(confint.default(fit)[2, ])))
  write_case("contingency_risks", list(
    terms = list(Sex = describe_htest(chisq.test(Sex, Lrn, correct = FALSE))),
    other_tests = list(yates = describe_htest(chisq.test(Sex, Lrn)), fisher = list(p = fisher.test(Sex, Lrn)$p.value)),
    risks = list(odds_ratio = describe_ratio(model), risk_ratio = describe_ratio(log_model))))
})

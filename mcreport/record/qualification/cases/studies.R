# Writes studies.json: simulated studies, each made to show one thing, with their figures from base R.
# Statuses, outcomes and verdicts follow by hand from each study's design and the rules in the manual.
source("writing.R")
source("definitions.R")
source("deciding.R")
set.seed(20270106)

FIGURES <- paste("Brute force and lm in", R_VERSION, "(studies.R); status by hand")
DESIGN <- "By hand, from the design of the study (studies.R)"
KNOWN <- c("comparative.sd = 1", "candidate.sd = 1")

simulate <- function(true, bias = 0, sd = 1) {
  n <- length(true)
  data.frame(sample = sprintf("S%02d", seq_len(n)), x = round(rnorm(n, true, sd), 6), y = round(rnorm(n, true + bias, sd), 6))
}
even <- function(n, low = 20, high = 120) seq(low, high, length.out = n)
in_runs <- function(d) cbind(d, run = rep_len(1:8, nrow(d)))

sets <- list(clean = in_runs(simulate(even(48), 0.06 * (even(48) - 50))), level = simulate(even(48)),
             few = simulate(even(19)), narrow = simulate(even(30, 66, 74)), scattered = simulate(even(48), sd = 3),
             proportional = simulate(exp(even(60, 1, 6)), sd = 0.04 * exp(even(60, 1, 6))),
             curved = simulate(even(48), -0.0015 * (even(48) - 70)^2), gap = simulate(c(even(24, 20, 35), even(24, 105, 120))),
             drifting = in_runs(simulate(even(48), 0.6 * rep_len(1:8, 48))),
             sites = cbind(simulate(even(60), c(-4, 4)), site = c("North", "South")))
sets$outlier <- transform(sets$level, y = y + 14 * (sample == "S20"))
sets$copied <- transform(sets$level, y = x)
sets$`far outlier` <- rbind(sets$level, data.frame(sample = "S49", x = 150, y = 190))
sets$`narrow and large` <- simulate(even(300, 67, 73))
sets$contradicted <- transform(sets$level, y = ifelse(sample %in% c("S05", "S08", "S11", "S14"), "<15", y))
sets$offset <- transform(sets$level, y = x + 1)
sets$`four pairs` <- sets$level[c(1, 16, 32, 48), ]
sets$`about zero` <- transform(sets$level, x = x - 50, y = y - 50)
sets$flat <- transform(sets$level, y = round(rnorm(48, 70), 6))
sets$`falling and censored` <- transform(sets$level, y = ifelse(y > 115, "<25", round(140 - y, 6)))
sets$`two outliers` <- transform(sets$level, y = y + 14 * (sample == "S12") - 20 * (sample == "S36"))
sets$`paired outliers` <- within(sets$level, y[rank(x) %in% 24:25] <- y[rank(x) %in% 24:25] + 14)

case <- function(section, title, data, settings, expected, source = FIGURES, top = NULL) {
  list(section = section, title = title, source = source, runner = "study", data = data, tolerance = 1e-7,
       inputs = list(study.toml = paste(c(top, "[analytes.Example]", settings), collapse = "\n")), expected = lapply(expected, unname))
}
limit <- function(at, allowable) c(sprintf("limits = [%s]", at), sprintf("allowable = %.4f", allowable))

# Every check's figures, for a study without outliers or rounding.
figures <- function(d) {
  n <- nrow(d)
  fit <- with_spread(d)
  level <- level_of(d, fit$line)
  residual <- gap(d, fit$line)
  ratio <- sum(residual^2) / (1 + fit$line[2]^2) / (n - 2)
  median_line <- rank_line(d, "passing-bablok")
  sides <- sign(gap(d, median_line))
  scores <- ifelse(sides > 0, sqrt(sum(sides < 0) / sum(sides > 0)), sides * sqrt(sum(sides > 0) / sum(sides < 0)))
  found <- list(
    sample_count = list(n = n), range = list(ratio = max(d$x) / min(d$x), error_share = 1 / sd(d$x)),
    measuring_interval = list(coverage = diff(range(d$x)) / 140), least_squares = list(r = cor(d$x, d$y)),
    near_limits = list(near.0 = sum(abs(d$x - 70) <= min(14, diff(range(d$x)) / 10))),
    scatter = list(ratio = sqrt(ratio)), spread = list(against_constant_sd = fit$against_sd, against_constant_cv = fit$against_cv),
    linearity = list(curvature_p = coef(summary(lm(residual ~ poly(level, 2), weights = fit$weights)))[3, 4],
                     cusum = max(abs(cumsum(scores[order(d$x + median_line[2] * d$y)])))))
  if (!is.null(d$run)) {
    trend <- coef(summary(lm(tapply(residual * sqrt(fit$weights), d$run, mean) ~ seq(0, 1, length.out = 8))))
    found$drift <- list(change_in_sds.estimate = trend[2, 1], p = trend[2, 4])
  }
  robust <- with_spread(d, robust = TRUE)
  terms <- cbind(1, level_of(d, robust$line))
  leaves <- diag(n) - terms %*% solve(crossprod(terms, robust$weights * terms), t(robust$weights * terms))
  z <- gap(d, robust$line) / sqrt(drop(leaves^2 %*% robust$variance))
  t <- qt(1 - 0.025 / 2 / n, n - 2)
  c(found, list(outliers = list(largest = max(abs(scale(z))), critical = (n - 1) * t / sqrt(n * (n - 2 + t^2)))))
}

checks <- function(title, data, statuses, more = list(), settings = c(KNOWN, limit(70, 5), "candidate.measuring_interval = [5, 145]")) {
  found <- figures(sets[[data]])
  expected <- list()
  for (check in names(statuses)) {
    expected[[paste0("checks.", check, ".status")]] <- statuses[[check]]
    for (name in names(found[[check]])) expected[[paste0("checks.", check, ".values.", name)]] <- found[[check]][[name]]
  }
  case("Checks", title, data, settings, c(expected, more))
}
all_pass <- lapply(figures(sets$clean), function(values) "pass")

agreement <- function(kind, values) {
  n <- length(values)
  rank <- qbinom(0.025, n, 0.5)
  limit_ends <- function(side) mean(values) + side * 1.96 * sd(values) + c(0, -1, 1) * qt(0.975, n - 1) * sd(values) * sqrt(1 / n + 1.96^2 / 2 / (n - 1))
  rows <- list(mean = c(mean(values), t.test(values)$conf.int), median = c(median(values), sort(values)[c(rank, n + 1 - rank)]),
               sd = sd(values), sd_interval = sd(values) * sqrt((n - 1) / qchisq(c(0.975, 0.025), n - 1)),
               lower_limit = limit_ends(-1), upper_limit = limit_ends(1))
  case("Differences", paste("Bland-Altman statistics,", kind), "clean", NULL, setNames(rows, paste0("differences.", kind, ".", names(rows))),
       paste("t.test, qbinom and qchisq in", R_VERSION))
}
wilson <- function(hits) 100 * c(mean(hits), suppressWarnings(prop.test(sum(hits), length(hits), correct = FALSE))$conf.int)

d <- sets$clean
INTERVAL <- paste("Generalised least squares in", R_VERSION, "(deciding.R); outcome by hand")
outcome <- function(letter, at, allowable, verdict, top = NULL, data = "clean", title = NULL, known = TRUE, flagged = NULL, primary = "deming") {
  found <- deciding(sets[[data]], at, flagged, known)
  title <- paste0("Outcome ", letter, sprintf(": limit %g, allowance %.4f", at, allowable), if (length(top)) ", with accept_outcome_c", title)
  case("Outcomes", title, data, c(if (known) KNOWN, limit(at, allowable)), top = top, source = INTERVAL,
       c(list(primary = primary, limits.0.bias = found$bias, limits.0.outcome = letter, verdict = verdict),
         setNames(found$parts, sprintf("limits.0.cross_checks.%s.bias", names(found$parts)))))
}
high <- deciding(d, 100)$bias

guard <- function(title, data, settings, codes) {
  expected <- setNames(as.list(codes), paste0("limits.0.guards.", seq_along(codes) - 1))
  case("Guards", title, data, settings, c(expected, verdict = "inconclusive"), DESIGN)
}
no_guard <- function(title, data, settings) case("Guards", paste("No guard:", title), data, settings, list(verdict = "accepted"), DESIGN)

# An allowance that holds some parts of the deciding interval, but not the whole of it.
holding <- function(found, parts) {
  passes <- max(abs(unlist(found$parts[parts])))
  fails <- max(abs(found$bias))
  stopifnot(fails > 1.1 * passes)
  (passes + fails) / 2
}
for_curve <- holding(deciding(sets$level, 70), "line")
for_ratio <- holding(deciding(sets$`narrow and large`, 73, known = FALSE), c("line", "curve"))
PAIRED <- with(sets$level, sample[rank(x) %in% 24:25])
for_outliers <- holding(deciding(sets$`paired outliers`, 70, PAIRED), "without_outliers")

as_file <- function(d) list(results.csv = paste0(capture.output(write.csv(cbind(analyte = "Example", d), quote = FALSE, row.names = FALSE)), "\n", collapse = ""))
write_cases("studies", lapply(sets, as_file), list(
  checks("A sound study of 48 pairs, with a constant SD", "clean", all_pass, list(checks.spread.values.kind = "constant-sd")),
  checks("30 pairs over a narrow range", "narrow", list(sample_count = "warn", range = "warn", measuring_interval = "warn", least_squares = "warn")),
  checks("19 pairs", "few", list(sample_count = "fail")),
  checks("No sample near the limit", "gap", list(near_limits = "warn")),
  checks("Three times the stated imprecision", "scattered", list(scatter = "fail")),
  checks("A constant CV", "proportional", list(spread = "pass"), list(checks.spread.values.kind = "constant-cv", primary = "weighted-deming")),
  checks("A curved relation", "curved", list(linearity = "fail"), list(basis = "local")),
  checks("One result 10 SD out", "outlier", list(outliers = "warn"), list(checks.outliers.values.samples = I("S20"), primary = "robust-deming")),
  checks("A bias that grows from run to run", "drifting", list(drift = "warn")),
  agreement("absolute", d$y - d$x),
  agreement("percent", 200 * (d$y - d$x) / (d$y + d$x)),
  case("Differences", "Samples that change side at 100, and within a total error of 3", "clean", c(limit(100, 5), "total_allowable_error = 3"),
       list(limits.0.side_changes.up.percent = wilson(d$x < 100 & d$y >= 100), total_error.within.percent = wilson(abs(d$y - d$x) <= 3)),
       paste("prop.test in", R_VERSION)),
  outcome("A", 50, 3, "accepted"),
  outcome("B", 100, 6, "accepted"),
  outcome("C", 100, high[3] - 0.01, "inconclusive"),
  outcome("C", 100, high[3] - 0.01, "accepted", "accept_outcome_c = true"),
  outcome("D", 100, high[2] + 0.01, "inconclusive"),
  outcome("E", 100, high[2] - 0.01, "not-accepted"),
  outcome("E", 115, 1, "not-accepted", data = "curved", title = ", on a curve", primary = "general-deming"),
  outcome("A", 45, 4, "accepted", data = "two outliers", title = ", beside an isolated outlier", flagged = c("S12", "S36"), primary = "robust-deming"),
  outcome("C", 70, 3, "inconclusive", data = "paired outliers", title = ", at two neighbouring outliers", flagged = PAIRED, primary = "robust-deming"),
  outcome("B", 100, 6, "accepted", title = ", with the error ratio unknown", known = FALSE),
  outcome("A", 20, 4, "accepted", data = "proportional", title = ", with a constant CV and the error ratio unknown", known = FALSE, primary = "weighted-deming"),
  no_guard("48 pairs with no bias, and a wide allowance", "level", c(KNOWN, limit(70, 10))),
  guard("A model for a constant CV, fixed for results below zero", "about zero", c(KNOWN, limit(30, 10), "regression = 'weighted-deming'"), "no-fit"),
  guard("Tobit, fixed for censored results that fall", "falling and censored", c(limit(70, 10), "regression = 'tobit'"), c("not-following", "unexamined")),
  guard("19 pairs", "few", c(KNOWN, limit(70, 10)), "too-few"),
  guard("Four results of <15 where the other method gives about 30 to 50", "contradicted", c(KNOWN, limit(70, 30)), "contradicted"),
  guard("A limit of 200, with results up to 120", "level", c(KNOWN, limit(200, 10)), "outside-range"),
  guard("A limit that only an outlier reaches", "far outlier", c(KNOWN, limit(140, 10)), "only-outliers"),
  guard("A limit of 70, with no sample from 40 to 100", "gap", c(KNOWN, limit(70, 10)), "gap"),
  guard("A rank interval from four pairs", "four pairs", c(limit(70, 10), "regression = 'passing-bablok'", "interval = 'analytical'"), c("too-few", "unbounded")),
  guard("One column is the other plus 1", "offset", limit(70, 10), "no-width"),
  guard("Biases of -4 and +4 at two sites, with 2 allowed", "sites", limit(70, 2), "subgroup"),
  guard("An allowance that holds the interval only without the outliers", "paired outliers", c(KNOWN, limit(70, for_outliers)), "outliers"),
  guard("A narrow range, with the error ratio unknown", "narrow and large", limit(73, for_ratio), "error-ratio"),
  guard("An allowance that holds the line's interval but not the curve's", "level", c(KNOWN, limit(70, for_curve)), "too-wide"),
  guard("A candidate that reads about 70 at every level", "flat", limit(70, 30), "not-following"),
  guard("One column copied from the other", "copied", c(KNOWN, limit(70, 10)), "copied"),
  guard("A total error of 1, where differences have an SD of 1.4", "level", c(KNOWN, limit(70, 10), "total_allowable_error = 1"), "total-error"),
  guard("An allowance of 36 at a limit of 70", "level", c(KNOWN, limit(70, 36)), "wide-allowance"),
  no_guard("an allowance of 36 at a limit of 70, with a reason", "level", c(KNOWN, limit(70, 36), "allowance_reason = 'A screening test'"))))

# Writes qualitative.json: made-up and simulated counts for tests that report positive or negative.
# Berkson error is integrated out numerically, and a general optimiser climbs each likelihood.
source("writing.R")
set.seed(20270107)

BRUTE <- paste("Optimisation and numerical integration in", R_VERSION, "(qualitative.R)")
DESIGN <- "By hand, from the design of the study (qualitative.R)"
RATES <- c(c5 = 0.05, c50 = 0.5, c95 = 0.95)

dilution <- function(positives, total = 20, level = 2^(seq_along(positives) - 3)) data.frame(level, positives, total)
as_rows <- function(d, equivocal = 0 * d$level) {
  y <- unlist(Map(function(p, n, e) rep(c("POS", "NEG", "Equivocal"), c(p, n - p, e)), d$positives, d$total, equivocal))
  data.frame(sample = paste0("S", seq_along(y)), x = rep(d$level, d$total + equivocal), y)
}
# Both positive, only the comparative method, only the candidate, neither; then positives left equivocal.
paired <- function(...) {
  n <- c(..., 0)[1:5]
  data.frame(sample = paste0("S", seq_len(sum(n))), x = rep(c("POS", "POS", "NEG", "NEG", "POS"), n), y = rep(c("POS", "NEG", "POS", "NEG", "Equivocal"), n))
}

wide <- 2^(-5:7)
straight <- seq(1, 12)
sets <- list(
  dilutions = dilution(c(1, 4, 10, 16, 19, 20)), separated = dilution(c(0, 0, 9, 20, 20, 20)),
  plateaus = dilution(rbinom(13, 1000, 0.04 + 0.945 * pt(3.5 * log10(wide), 4)), 1000, wide),
  `linear levels` = dilution(rbinom(12, 300, pt(0.8 * (straight - 5), 4)), 300, straight),
  `clean blanks` = dilution(c(0, 1, 4, 10, 16, 19, 20), level = c(0, 2^(-2:3))),
  `positive blanks` = dilution(c(8, 1, 4, 10, 16, 19, 20), level = c(0, 2^(-2:3))),
  `low levels` = dilution(c(1, 4, 10, 16)), erratic = dilution(c(0, 14, 2, 19, 20, 20, 20)),
  `few results` = dilution(c(0, 1, 2, 3, 3, 3), 3), falling = dilution(c(20, 19, 16, 10, 4, 1)),
  agreeing = paired(57, 3, 12, 78), balanced = paired(57, 3, 2, 88), `few pairs` = paired(9, 0, 0, 9),
  `few positives` = paired(5, 0, 0, 95), `equivocal pairs` = paired(60, 0, 0, 60, 12))
sets$`long run` <- dilution(c(1, 4, 10, 16, 19, 100, 100), c(rep(20, 5), 100, 100))
sets$`equivocal levels` <- as_rows(sets$dilutions, c(0, 0, 0, 0, 8, 8))

case <- function(section, title, data, settings, expected, source, tolerance = 1e-7) {
  list(section = section, title = title, source = source, runner = "study", data = data, tolerance = tolerance,
       inputs = list(study.toml = paste(c("[analytes.Example]", settings), collapse = "\n")), expected = lapply(expected, unname))
}
under <- function(path, found) setNames(found, paste0(path, ".", names(found)))
curve_case <- function(key, title, data, settings, found, source) {
  found <- under(paste0("qualitative.detection.models.", key), found)
  c(case("Binary regression", paste0(key, title, ", on the ", data, " data"), data, settings, found, source, 2e-4),
    if (key != "penalised-probit") list(margins = lapply(found[grepl("likelihood|[ab]ic$", names(found))], function(value) 1e-4)))
}

# The two values, either side of `estimate`, at which `held` has fallen by half of chi-squared.
limits <- function(estimate, held, top, step) c(estimate, sapply(c(-1, 1), function(side) {
  excess <- function(distance) 2 * (top - held(estimate + side * distance)) - qchisq(0.95, 1)
  estimate + side * uniroot(excess, c(0, step), f.lower = -qchisq(0.95, 1), extendInt = "upX", tol = 1e-6)$root
}))

by_glm <- function(data, scale) {
  d <- sets[[data]]
  w <- if (scale == "log") log10(d$level) else d$level
  probit <- function(formula) glm(formula, binomial("probit"), control = list(epsilon = 1e-12, maxit = 1000))
  y <- cbind(d$positives, d$total - d$positives)
  fit <- probit(y ~ w)
  b <- coef(summary(fit))
  log_lik <- c(logLik(fit)) - sum(lchoose(d$total, d$positives))
  levels <- lapply(RATES, function(q) {
    held <- function(at) -deviance(probit(y ~ 0 + I(w - at) + offset(qnorm(q) + 0 * w))) / 2
    ends <- limits((qnorm(q) - b[1, 1]) / b[2, 1], held, -deviance(fit) / 2, 0.1)
    if (scale == "log") 10^ends else ends
  })
  curve_case("plain-probit", "", data, sprintf("curve.scale = '%s'", scale), c(under("levels", levels), list(
    parameters.intercept.se = b[1, 2], parameters.slope.value.estimate = b[2, 1], parameters.slope.se = b[2, 2],
    log_likelihood = log_lik, aic = 4 - 2 * log_lik, bic = 2 * log(sum(d$total)) - 2 * log_lik)), paste("glm in", R_VERSION))
}

climb <- function(objective, start) {
  if (length(start) == 1) return(with(optimize(objective, start * c(0.3, 3), maximum = TRUE, tol = 1e-9), list(par = maximum, value = objective)))
  with(nlminb(start, function(theta) -objective(theta), control = list(rel.tol = 1e-12)), list(par = par, value = -objective))
}

penalised <- function(data) {
  d <- sets[[data]]
  terms <- cbind(1, log10(d$level))
  objective <- function(b) {
    eta <- drop(terms %*% b)
    logs <- cbind(pnorm(eta, log.p = TRUE), pnorm(-eta, log.p = TRUE))
    weights <- d$total * exp(2 * dnorm(eta, log = TRUE) - rowSums(logs))
    sum(logs * cbind(d$positives, d$total - d$positives)) + c(determinant(crossprod(terms, weights * terms))$modulus) / 2
  }
  best <- climb(objective, c(0, 4))
  b <- best$par
  levels <- lapply(RATES, function(q) {
    held <- function(at) climb(function(slope) objective(c(qnorm(q) - slope * at, slope)), b[2])$value
    10^limits((qnorm(q) - b[1]) / b[2], held, best$value, 0.05)
  })
  curve_case("penalised-probit", "", data, NULL, c(under("levels", levels), list(parameters.slope.value.estimate = b[2])), BRUTE)
}

# `sd` gives the SD of the Berkson error at w. Given an error of u scales, a bivariate t leaves the threshold
# a t with one more degree of freedom, stretched by sqrt((df + u^2) / (df + 1)).
sensitivity <- function(kind, link, data, settings, title = "", sd = NULL, rates = NULL, free_df = FALSE) {
  d <- sets[[data]]
  logged <- data == "plateaus"
  w <- if (logged) log10(d$level) else d$level
  misclassified <- kind %in% c("misclassified", "both")
  free_rates <- misclassified && is.null(rates)
  # theta holds the intercept, the slope, and then the logits of the rates or the log of df.
  df_of <- function(theta) if (free_df) exp(theta[3]) else if (link == "t") 4 else Inf
  chance <- function(theta, at) {
    df <- df_of(theta)
    e <- if (free_rates) plogis(theta[3:4]) else if (misclassified) rates else c(0, 0)
    true <- if (!kind %in% c("berkson", "both")) pt(theta[1] + theta[2] * at, df) else sapply(at, function(one) integrate(function(u) {
      stretch <- if (is.finite(df)) sqrt((df + u^2) / (df + 1)) else 1
      pt((theta[1] + theta[2] * (one + u * sd(one) * sqrt(1 - 2 / df))) / stretch, df + 1) * dt(u, df)
    }, -Inf, Inf, rel.tol = 1e-10)$value)
    pmin(pmax(e[1] + (1 - sum(e)) * true, 1e-300), 1 - 1e-16)
  }
  log_lik <- function(theta) sum(dbinom(d$positives, d$total, chance(theta, w), log = TRUE) - lchoose(d$total, d$positives))
  best <- climb(log_lik, c(if (logged) c(0, 2.5) else c(-3.5, 0.7), if (free_rates) c(-3, -4), if (free_df) 1.4))
  theta <- best$par
  reaching <- function(q) uniroot(function(at) chance(theta, at) - q, range(w), tol = 1e-10)$root
  through <- function(rest, at) c(uniroot(function(a) chance(c(a, rest), at) - 0.95, 2 - rest[1] * at + c(-1, 1), extendInt = "upX", tol = 1e-11)$root, rest)
  held <- function(at) climb(function(rest) log_lik(through(rest, at)), theta[-1])$value
  back <- if (logged) function(at) 10^at else identity
  found <- list(parameters.slope.value.estimate = theta[2], log_likelihood = best$value, aic = 2 * length(theta) - 2 * best$value,
                levels.c50.estimate = back(reaching(0.5)))
  # A profile over the rates, with an integral at every step, takes many minutes.
  if (kind == "both") found$levels.c95.estimate <- back(reaching(0.95)) else found$levels.c95 <- back(limits(reaching(0.95), held, best$value, 0.15))
  if (kind != "plain") found$corrected.c95.estimate <- back((qt(0.95, df_of(theta)) - theta[1]) / theta[2])
  if (free_rates) found[paste0("parameters.false_", c("positive", "negative"), ".value.estimate")] <- plogis(theta[3:4])
  if (free_df) found$parameters.df.value.estimate <- df_of(theta)
  curve_case(paste0(kind, "-", link), title, data, settings, found, BRUTE)
}

LINEAR <- "curve.scale = 'linear'"
log_cv <- function(kind, link) sensitivity(kind, link, "plateaus", "curve.berkson_cv_percent = 30", sd = function(w) sqrt(log(1.09)) / log(10))
curves <- c(
  list(by_glm("dilutions", "log"), by_glm("linear levels", "linear"), penalised("dilutions"), penalised("separated"), log_cv("plain", "t")),
  unlist(lapply(c("misclassified", "berkson", "both"), function(kind) lapply(c("probit", "t"), log_cv, kind = kind)), recursive = FALSE),
  list(sensitivity("misclassified", "probit", "plateaus", c("curve.false_positive_percent = 4", "curve.false_negative_percent = 2"), ", rates given", rates = c(0.04, 0.02)),
       sensitivity("plain", "t", "linear levels", c(LINEAR, "curve.df = 'estimate'"), ", df estimated", free_df = TRUE),
       sensitivity("berkson", "t", "linear levels", c(LINEAR, "curve.berkson_sd = 0.7"), ", constant SD", function(w) 0.7),
       sensitivity("berkson", "probit", "linear levels", c(LINEAR, "curve.berkson_cv_percent = 12"), ", proportional SD", function(w) 0.12 * w)))

wilson <- function(count, total) 100 * c(count / total, prop.test(count, total, correct = FALSE)$conf.int)
two_by_two <- function(data) {
  n <- table(sets[[data]]$x, sets[[data]]$y)[2:1, 2:1]
  p <- c(n) / sum(n)
  kappa <- function(p) {
    chance <- (p[1] + p[2]) * (p[1] + p[3]) + (p[4] + p[2]) * (p[4] + p[3])
    (p[1] + p[4] - chance) / (1 - chance)
  }
  # The delta method on the multinomial, with a complex-step gradient.
  gradient <- sapply(1:4, function(i) Im(kappa(p + 1e-20i * (1:4 == i))) * 1e20)
  se <- sqrt(drop(gradient %*% (diag(p) - outer(p, p)) %*% gradient) / sum(n))
  case("Qualitative agreement", paste("The 2 x 2 table of the", data, "data"), data, NULL, under("qualitative.concordance.table", list(
    positive.percent = wilson(n[1, 1], sum(n[1, ])), negative.percent = wilson(n[2, 2], sum(n[2, ])), overall.percent = wilson(sum(diag(n)), sum(n)),
    kappa = kappa(p) + c(0, -1, 1) * qnorm(0.975) * se, mcnemar_p = binom.test(n[1, 2], n[1, 2] + n[2, 1])$p.value)),
    paste("prop.test and binom.test in", R_VERSION, "and kappa from its definition (qualitative.R)"))
}
hit_rates <- case("Binary regression", "Hit rates of the dilutions data", "dilutions", NULL, with(sets$dilutions,
  setNames(Map(wilson, positives, total), sprintf("qualitative.detection.hit_rates.%d.positives.percent", 0:5))), paste("prop.test in", R_VERSION))

judged <- function(section) function(title, data, setting, verdict, ...) {
  statuses <- list(...)
  names(statuses) <- sprintf("checks.%s.status", names(statuses))
  case(section, title, data, setting, c(list(verdict = verdict), statuses), DESIGN)
}
verdict <- judged("Qualitative verdicts")
# Each of these would be accepted, but for its guard.
guard <- function(title, data, setting, ...) judged("Qualitative guards")(title, data, setting, "inconclusive", ...)
# With both rates given as 0, the interval that decides spans the penalised and the plain probit's.
NEVER_MISREAD <- c("curve.false_positive_percent = 0", "curve.false_negative_percent = 0")
sure <- function(claim) c(claim, NEVER_MISREAD)
verdicts <- list(
  verdict("C95 is 2.6 to 7.1, and the claim 8", "clean blanks", sure("claim.c95 = 8"), "accepted", sample_count = "pass", overlap = "pass", fit = "pass", blanks = "pass"),
  verdict("C95 is 2.6 to 7.1, and the claim 7", "dilutions", sure("claim.c95 = 7"), "inconclusive"),
  verdict("C95 is 2.6 to 7.1, and the claim 2.5", "dilutions", sure("claim.c95 = 2.5"), "not-accepted"),
  verdict("C50 is 0.76 to 1.28, and the claim 0.7 to 1.4", "dilutions", sure("claim.c50 = [0.7, 1.4]"), "accepted"),
  verdict("C50 is 0.76 to 1.28, and the claim 0.8 to 1.4", "dilutions", sure("claim.c50 = [0.8, 1.4]"), "inconclusive"),
  verdict("39 of 40 are positive at the top, so the hit rate may level off at 95%", "dilutions", "claim.c95 = 8", "inconclusive"),
  verdict("All 200 are positive at 8 and 16, and the claim is 12", "long run", "claim.c95 = 12", "accepted"),
  verdict("Half are positive at 1, and the claim for C95 is 1", "dilutions", "claim.c95 = 1", "not-accepted"),
  verdict("Positives become rarer as the level rises", "falling", sure("claim.c95 = 8"), "inconclusive"),
  verdict("Positive agreement is 86.3% to 98.3%, and the minimum 85%", "balanced", "minimum_agreement.positive = 85", "accepted", sample_count = "pass", mcnemar = "pass"),
  verdict("Positive agreement is 86.3% to 98.3%, and the minimum 90%", "balanced", "minimum_agreement.positive = 90", "inconclusive"),
  verdict("Negative agreement is 78.1% to 92.2%, and the minimum 95%", "agreeing", "minimum_agreement.negative = 95", "not-accepted", mcnemar = "warn"),
  guard("Positives and negatives do not overlap", "separated", sure("claim.c95 = 8"), overlap = "warn"),
  guard("8 of 20 blanks are positive", "positive blanks", sure("claim.c95 = 8"), blanks = "fail"),
  guard("C95 lies above the highest level", "low levels", sure("claim.c95 = 100")),
  guard("The hit rate rises, falls and rises again", "erratic", sure("claim.c95 = 16"), fit = "warn"),
  guard("There are 18 results", "few results", sure("claim.c95 = 1000"), sample_count = "warn"),
  guard("16 results at high levels are equivocal", "equivocal levels", sure("claim.c95 = 8")),
  guard("There are 18 pairs", "few pairs", "minimum_agreement.positive = 60", sample_count = "warn"),
  guard("Overall agreement rests on 5 positives", "few positives", "minimum_agreement.overall = 90"),
  guard("12 of 72 positives are equivocal by the candidate", "equivocal pairs", "minimum_agreement.positive = 90"))

as_file <- function(d) list(results.csv = paste0(c(paste(names(d), collapse = ","), do.call(paste, c(d, sep = ","))), "\n", collapse = ""))
write_cases("qualitative", lapply(sets, as_file), c(curves, list(hit_rates, two_by_two("agreeing"), two_by_two("balanced")), verdicts))

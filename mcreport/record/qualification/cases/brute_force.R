# Writes brute_force.json: every interval of every uncensored estimator, by plain refitting of simulated pairs.
# The bootstrap needs the same resamples as mcreport, so a `python` with NumPy draws the row numbers.
source("writing.R")
source("definitions.R")
set.seed(20270104)

n <- 25
true <- rlnorm(n, 2.5, 0.7)
sds <- round(cbind(0.1 + 0.03 * true, 0.2 + 0.02 * true), 3)
d <- data.frame(x = round(rnorm(n, true, sds[, 1]), 6), y = round(rnorm(n, 0.6 + 1.08 * true, sds[, 2]), 6), x_sd = sds[, 1], y_sd = sds[, 2])
d <- d[order(d$x), ]
spoilt <- transform(d, y = y + 6 * (seq_len(n) == 18))
data <- list(mixed = as.list(d[1:2]), `known-SD` = as.list(d), `gross error` = as.list(spoilt[1:2]))

drawing <- sprintf("import numpy; print(*numpy.random.default_rng(1983).integers(%d, size=(999, %d)).ravel())", n, n)
draws <- matrix(scan(text = system2("python", c("-c", shQuote(drawing)), stdout = TRUE), quiet = TRUE) + 1, ncol = n, byrow = TRUE)
SOURCE <- paste("Brute force in", R_VERSION, "(brute_force.R)")

bootstrap <- function(line, resampled, refits, contrast, corrected) {
  estimate <- sum(contrast * line)
  values <- sort(resampled %*% contrast)
  tails <- c(0.025, 0.025)
  if (corrected) {
    z0 <- qnorm(mean(ifelse(abs(values - estimate) < 1e-10, 0.5, values < estimate)))
    influence <- mean(refits %*% contrast) - refits %*% contrast
    z <- z0 + qnorm(c(0.025, 0.975))
    tails <- pnorm(c(1, -1) * (z0 + z / (1 - z * sum(influence^3) / 6 / sum(influence^2)^1.5)))
  }
  ranks <- pmax(floor(tails * 1000 + 1e-9), 1)
  c(estimate, values[ranks[1]], rev(values)[ranks[2]])
}

case <- function(name, method, interval, ends, source = SOURCE) {
  expected <- list(intercept = ends(c(1, 0)), slope = ends(c(0, 1)), `bias at 20` = ends(c(1, 20)) - 20)
  fit_case(name, method, interval, source, expected, tolerance = 1e-7, inputs = list(levels = I(20)))
}

resampling <- function(name, d, method, estimator, weights = NULL, intervals = c("satterthwaite", "bootstrap", "bca")) {
  line <- estimator(d)
  refits <- left_out(d, estimator)
  resampled <- t(apply(draws, 1, function(rows) estimator(d[rows, ])))
  lapply(intervals, function(interval) case(name, method, interval, function(contrast) switch(interval,
    jackknife = jackknife(d, line, refits, contrast),
    satterthwaite = jackknife(d, line, refits, contrast, weights(d, line)),
    bootstrap(line, resampled, refits, contrast, interval == "bca"))))
}

by_lm <- function(method, weights) {
  fit <- lm(y ~ x, d, weights = weights)
  case("mixed", method, "analytical", source = paste("lm in", R_VERSION), function(contrast)
    sum(contrast * coef(fit)) + c(0, -1, 1) * qt(0.975, n - 2) * sqrt(drop(contrast %*% vcov(fit) %*% contrast)))
}

# York et al. (2004): the errors of weighted least squares on the points moved onto the line.
york_analytical <- function(contrast) {
  line <- york(d)
  weights <- york_weights(d, line)
  terms <- cbind(1, d$x + line[2] * d$x_sd^2 * weights * gap(d, line))
  sum(contrast * line) + c(0, -1, 1) * qt(0.975, n - 2) * sqrt(sum(contrast * solve(crossprod(terms, weights * terms), contrast)))
}

rank_analytical <- function(method) {
  line <- rank_line(d, method)
  slopes <- ranked_slopes(d, method)
  variance <- n * (n - 1) * (2 * n + 5) / 18
  if (method == "passing-bablok-equivariant") {
    scores <- rowSums(sign(abs(outer(d$y, d$y, "-") / outer(d$x, d$x, "-")) - line[2]), na.rm = TRUE)
    variance <- max(variance, sum((scores - mean(scores))^2))
  }
  rank <- round((slopes$total - qnorm(0.975) * sqrt(variance)) / 2)
  ends <- slopes$at(c(rank, slopes$total - rank + 1))
  arms <- sapply(rev(ends), function(b) median(d$y - b * d$x)) - line[1]
  own <- diff(quantile(gap(d, line), 0.5 + c(-1, 1) * qnorm(0.975) / 2 / sqrt(n))) / 2
  if (method != "passing-bablok") arms <- sign(arms) * sqrt(arms^2 + own^2)
  fit_case("mixed", method, "analytical", SOURCE, list(intercept = line[1] + c(0, arms), slope = c(line[2], ends)), tolerance = 1e-7)
}

all_four <- c("jackknife", "satterthwaite", "bootstrap", "bca")
ranks <- c("passing-bablok", "passing-bablok-equivariant", "theil-sen")
spoilt$variance <- with_spread(spoilt, robust = TRUE)$variance
robust_line <- reweighted(spoilt, student_weights, rank_line(spoilt, "passing-bablok"))
write_cases("brute_force", data, c(
  list(by_lm("ols", rep(1, n)), by_lm("wls", d$x^-2), case("known-SD", "general-deming", "analytical", york_analytical)),
  resampling("mixed", d, "ols", function(d) lm.fit(cbind(1, d$x), d$y)$coefficients, function(d, line) rep(1, n)),
  resampling("mixed", d, "wls", function(d) lm.wfit(cbind(1, d$x), d$y, d$x^-2)$coefficients, function(d, line) d$x^-2),
  resampling("mixed", d, "deming", deming, function(d, line) rep(1, n)),
  resampling("mixed", d, "weighted-deming", function(d) reweighted(d, linnet_weights), linnet_weights),
  resampling("known-SD", d, "general-deming", york, york_weights, all_four),
  resampling("mixed", cbind(d, w = with_spread(d)$weights), "general-deming", function(d) deming(d, d$w), function(d, line) d$w, "satterthwaite"),
  resampling("gross error", spoilt, "robust-deming", function(d) reweighted(d, student_weights, robust_line), student_weights, all_four),
  lapply(ranks, rank_analytical),
  unlist(lapply(ranks, function(method) resampling("mixed", d, method, function(d) rank_line(d, method), intervals = c("bootstrap", "bca"))), recursive = FALSE)))

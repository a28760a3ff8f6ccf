# The estimators, written plainly from their definitions. Each takes a data frame and returns c(a, b).
# The error ratio is 1 throughout: mcr.R covers other ratios.

# The first principal axis of the weighted covariance matrix.
deming <- function(d, w = rep(1, nrow(d))) {
  moments <- cov.wt(cbind(d$x, d$y), w / sum(w))
  axis <- eigen(moments$cov, symmetric = TRUE)$vectors[, 1]
  c(moments$center[2] - axis[2] / axis[1] * moments$center[1], axis[2] / axis[1])
}
gap <- function(d, line) d$y - line[1] - line[2] * d$x
level_of <- function(d, line) d$x + line[2] * gap(d, line) / (1 + line[2]^2)

reweighted <- function(d, weights, line = deming(d)) {
  repeat {
    before <- line
    line <- deming(d, weights(d, line))
    if (max(abs(line - before)) < 1e-12) return(line)
  }
}
linnet_weights <- function(d, line) (level_of(d, line) * (1 + line[2]) + line[1])^-2
student_weights <- function(d, line) 1 / (d$variance + gap(d, line)^2 / 4)
york_weights <- function(d, line) 1 / (d$y_sd^2 + line[2]^2 * d$x_sd^2)

# The slope at which York's sum of squares stops falling, by a root search on its complex-step derivative.
york <- function(d) {
  through <- function(b) c(sum(york_weights(d, c(0, b)) * (d$y - b * d$x)) / sum(york_weights(d, c(0, b))), b)
  squares <- function(line) sum(york_weights(d, line) * gap(d, line)^2)
  through(uniroot(function(b) Im(squares(through(b + 1e-20i))) * 1e20, c(0.7, 1.5), tol = 1e-14)$root)
}

# Every slope is listed. `shift` is Passing and Bablok's count of slopes below -1.
ranked_slopes <- function(d, method) {
  slopes <- (outer(d$y, d$y, "-") / outer(d$x, d$x, "-"))[upper.tri(diag(nrow(d)))]
  slopes <- sort(if (method == "passing-bablok-equivariant") abs(slopes) else slopes)
  shift <- if (method == "passing-bablok") sum(slopes < -1) else 0
  list(total = length(slopes), at = function(rank) slopes[rank + shift])
}
rank_line <- function(d, method) {
  slopes <- ranked_slopes(d, method)
  b <- mean(slopes$at(c(floor((slopes$total + 1) / 2), ceiling((slopes$total + 1) / 2))))
  c(median(d$y - b * d$x), b)
}

# Variances sd^2 + (cv * level)^2 at 20 mixtures of the two parts, averaged by their likelihood.
spread <- function(level, residual, robust) {
  u <- level / max(level)
  knees <- exp(seq(log(min(u) / 4), log(4), length.out = 18))
  shares <- c(0, knees^2 / (1 + knees^2), 1)
  tried <- sapply(shares, function(share) {
    shape <- share + (1 - share) * u^2
    squares <- residual^2 / shape
    scale <- if (robust) 2 * median(squares) else mean(squares)
    if (robust) for (step in 1:5) scale <- mean(5 * squares / (4 + squares / scale))
    sd <- sqrt(scale * shape)
    c(scale, sum(dt(residual / sd, if (robust) 4 else Inf, log = TRUE) - log(sd)))
  })
  ratios <- 2 * (max(tried[2, ]) - tried[2, ])
  parts <- proportions(exp(-ratios / 2)) * tried[1, ]
  profile <- function(at) sum(parts * shares) + sum(parts * (1 - shares)) * (at / max(level))^2
  list(profile = profile, variance = profile(level), against_sd = ratios[20], against_cv = ratios[1])
}

# Three rounds of estimating the spread and the line in turn.
with_spread <- function(d, robust = FALSE) {
  size <- d$x + d$y
  line <- if (robust) rank_line(d, "passing-bablok") else deming(d, 1 / (size^2 + (mean(size) / 5)^2))
  for (round in 1:3) {
    found <- spread(level_of(d, line), gap(d, line), robust)
    weights <- 1 / (found$variance + robust * gap(d, line)^2 / 4)
    line <- deming(d, weights)
  }
  c(found, list(line = line, weights = weights))
}

left_out <- function(d, estimator) t(sapply(seq_len(nrow(d)), function(i) estimator(d[-i, ])))

# Tukey's interval for sum(contrast * line). Given the fit's weights, on Satterthwaite's degrees of freedom.
jackknife <- function(d, line, refits, contrast, weights = NULL) {
  n <- nrow(d)
  df <- n - 2
  if (!is.null(weights)) {
    terms <- cbind(1, d$x)
    variances <- weights * drop(terms %*% solve(crossprod(terms, weights * terms), contrast))^2
    df <- min(df, 1 / sum(proportions(variances)^2))
  }
  sum(contrast * line) + c(0, -1, 1) * qt(0.975, df) * sd(refits %*% contrast) * (n - 1) / sqrt(n)
}

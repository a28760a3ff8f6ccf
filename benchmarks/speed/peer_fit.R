# Prints the seconds that the peer takes for each fit: the best of up to five runs, without start-up.
# Arguments, three for each fit: a CSV file, our method's name, our interval's name.
suppressMessages(library(mcr))
methods <- c(ols = "LinReg", wls = "WLinReg", deming = "Deming", `weighted-deming` = "WDeming",
             `passing-bablok` = "PaBa", `passing-bablok-equivariant` = "PBequi", `theil-sen` = "TS")

seconds <- function(file, method, interval) {
  pairs <- read.csv(file)
  fit <- if (interval == "none") {
    robust <- list(PBequi = robslopes::PassingBablok, TS = robslopes::TheilSen)[[method]]
    function() robust(pairs$x, pairs$y, verbose = FALSE)
  } else {
    resampled <- interval %in% c("bootstrap", "bca")
    function() mcreg(pairs$x, pairs$y, method.reg = method, method.ci = if (resampled) "bootstrap" else interval,
                     method.bootstrap.ci = if (interval == "bca") "BCa" else "quantile", nsamples = 999)
  }
  times <- c()
  while (length(times) < 5 && sum(times) < 0.25) {
    began <- Sys.time()
    capture.output(invisible(fit()))
    times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
  }
  min(times)
}

jobs <- matrix(commandArgs(trailingOnly = TRUE), nrow = 3)
cat(mapply(seconds, jobs[1, ], methods[jobs[2, ]], jobs[3, ]), sep = "\n")

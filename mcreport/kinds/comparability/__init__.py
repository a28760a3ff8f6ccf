"""Two or more instruments or reagent lots, compared on the same samples."""
